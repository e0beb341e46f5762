// A replay gives the same report or a clear error, and never a wrong answer.
// RUN: %rwcc -g -O1 %s -o %t
// RUN: %exits 66 %explore 500 -- %t lost_update 2> %t.found
// RUN: %exits 66 %replay -- %t lost_update 2> %t.replayed
// RUN: grep -A100 SUMMARY %t.found > %t.1 && grep -A100 SUMMARY %t.replayed > %t.2 && diff %t.1 %t.2

// As an editor on Windows might leave it.
// RUN: printf '\357\273\277# The bug of the lost update.\n\n' > %t.edited
// RUN: sed 's/ /  /g; s/$/ \r/' %t.schedule >> %t.edited
// RUN: %exits 66 %racewindow replay %t.edited -- %t lost_update

// RUN: %exits 2 %replay -- %t more_steps 2>&1 | FileCheck %s --check-prefix=DIVERGED
// RUN: %exits 2 %replay -- %t other_failure 2>&1 | FileCheck %s --check-prefix=DIVERGED
// DIVERGED-NOT: SUMMARY
// DIVERGED: error: the run diverged from the schedule

// RUN: sed 's/^steps t0/steps t1/' %t.schedule > %t.bad
// RUN: %exits 2 %racewindow replay %t.bad -- %t 2>&1 | FileCheck %s -DERROR='the file is damaged'
// RUN: head -n -1 %t.schedule > %t.bad
// RUN: %exits 2 %racewindow replay %t.bad -- %t 2>&1 | FileCheck %s -DERROR='the file is cut short'
// RUN: sed '1s/1/9/' %t.schedule > %t.bad
// RUN: %exits 2 %racewindow replay %t.bad -- %t 2>&1 | FileCheck %s -DERROR='line 1: the file has version 9'
// RUN: sed '2s/^/steps t1x99999999\n/' %t.schedule > %t.bad
// RUN: %exits 2 %racewindow replay %t.bad -- %t 2>&1 | FileCheck %s -DERROR='line 2: more than 16777216 steps'
// RUN: %exits 2 %racewindow replay %t -- %t 2>&1 | FileCheck %s -DERROR='not a schedule file'
// RUN: %exits 2 %racewindow replay %t.missing -- %t 2>&1 | FileCheck %s -DERROR='No such file'

// RUN: %rwcc -g -O2 -DEDITED %s -o %t.edited
// RUN: %exits 2 %replay -- %t.edited lost_update 2>&1 | FileCheck %s -DERROR='different binary'
// CHECK: error: {{.*}}[[ERROR]]

// A schedule can pin a bug across builds.
// RUN: %exits 66 %replay --any-build -- %t.edited lost_update
// RUN: %replay --any-build -- %t.edited fixed | FileCheck %s --check-prefix=FIXED
// FIXED: replay: no failure
#include "scenarios.h"

static atomic_int total, other;

static void load_then_store(long me) { total = total + 1; }
static void add(long me) { total++; }
static void busier(long me) { other++, load_then_store(me); }

static void expect_two(void (*body)(long)) {
  COPIES(2, body);
  assert(total == 2);
}

SCENARIO(lost_update) { expect_two(load_then_store); }
SCENARIO(fixed) { expect_two(add); }
SCENARIO(more_steps) { expect_two(busier); }
SCENARIO(other_failure) { assert(other); }

#ifdef EDITED
int unrelated(void) { return other; }
#endif

// Each kind of failure is found in the rare schedule that has it, and replays.
// RUN: %rwcc -g -O1 %s -o %t
// RUN: %exits 66 %explore 500 -- %t race 2>&1 | FileCheck %s -DKIND='data race'
// RUN: %exits 66 %replay -- %t race 2>&1 | FileCheck %s -DKIND='data race'
// RUN: %exits 66 %explore 500 -- %t freed 2>&1 | FileCheck %s -DKIND='use after free'
// RUN: %exits 66 %explore 500 -- %t null 2>&1 | FileCheck %s -DKIND=crash
// RUN: %exits 66 %replay -- %t null 2>&1 | FileCheck %s -DKIND=crash
// RUN: %exits 66 %explore 500 -- %t aborts 2>&1 | FileCheck %s -DKIND=crash
// RUN: %exits 66 %explore 500 --no-shrink -- %t overflow 2>&1 | FileCheck %s -DKIND=crash
// RUN: %exits 66 %explore 500 -- %t status 2>&1 | FileCheck %s -DKIND='assertion failure'
// RUN: %exits 66 %replay -- %t status 2>&1 | FileCheck %s -DKIND='assertion failure'
// CHECK: SUMMARY: RaceWindow: [[KIND]] {{.*}}findings.c:{{[0-9]+}} in
// CHECK: -- preemption

// RUN: %exits 66 %explore 500 -- %t killed 2>&1 | FileCheck %s --check-prefix=KILLED
// KILLED: RaceWindow: crash: killed by signal 9

// RUN: %exits 66 %explore 500 --signal PIPE -- %t handles_late 2>&1 | FileCheck %s --check-prefix=SIGNAL
// SIGNAL: signal arrives

// RUN: %exits 66 %explore 500 -- %t forged_name 2>&1 | FileCheck %s --check-prefix=FORGED
// FORGED: The steps that led here
// FORGED: enter 'a?[2J?b'

// RUN: %explore 50 -- %t same_status | FileCheck %s --check-prefix=SAME
// SAME: explore: the program exits with status 3 in every schedule, so that is not a finding
// SAME: explore: no failure in

// A race that is ignored or suppressed is a place to switch threads.
// RUN: %explore 50 --ignore-races -- %t merged | FileCheck %s --check-prefix=MERGED
// MERGED: explore: the compiler merged some accesses
// MERGED: explore: no failure in
// RUN: %rwcc -g -O0 %s -o %t
// RUN: %exits 66 %explore 500 --ignore-races -- %t racy_count 2>&1 | FileCheck %s -DKIND='assertion failure'
// RUN: %exits 66 %replay -- %t racy_count 2>&1 | FileCheck %s -DKIND='assertion failure'
// RUN: echo race:count > %t.supp
// RUN: env RACEWINDOW_OPTIONS=suppressions=%t.supp %exits 66 %explore 500 -- %t racy_count 2>&1 \
// RUN:   | FileCheck %s -DKIND='assertion failure'
#include "scenarios.h"

#include <racewindow.h>
#include <signal.h>

static atomic_int busy;
static int events;
static void (*in_the_gap)(void);
static int *volatile pointer;

static void flicker(long me) {
  busy = 1;
  events++;
  busy = 0;
}

static void peek(long me) {
  if (busy)
    in_the_gap();
}

static void rarely(void (*action)(void)) {
  in_the_gap = action;
  TOGETHER(flicker, peek);
}

static void count(void) { events++; }
static void store(void) { *pointer = 1; }
static void give_up(void) { abort(), events++; }
static void fail(void) { exit(3); }
static void die(void) { raise(SIGKILL); }

static void free_and_store(void) {
  free(pointer = malloc(sizeof(int)));
  store();
}

static void recurse(void) {
  volatile char frame[4000];
  frame[0] = 0;
  in_the_gap();
  frame[1] = 0;
}

SCENARIO(race) { rarely(count); }
SCENARIO(freed) { rarely(free_and_store); }
SCENARIO(null) { rarely(store); }
SCENARIO(aborts) { rarely(give_up); }
SCENARIO(overflow) { rarely(recurse); }
SCENARIO(status) { rarely(fail); }
SCENARIO(killed) { rarely(die); }

static void expect_calm(int signal) { assert(!busy); }

SCENARIO(handles_late) {
  busy = 0;
  signal(SIGPIPE, expect_calm);
  COPIES(1, flicker);
}

static void enter_for_good(long me) { racewindow_region_enter("a\33[2J\nb"); }

SCENARIO(forged_name) { COPIES(2, enter_for_good); }

SCENARIO(same_status) {
  COPIES(1, flicker);
  exit(3);
}

static void count_once(long me) { count(); }

SCENARIO(racy_count) {
  COPIES(2, count_once);
  assert(events == 2);
}

static void fill(long me) {
  static int table[100];
  for (int i = 0; i < 100 + scenario_size; i++)
    table[i] += i;
  events = table[me];
}

SCENARIO(merged) { COPIES(2, fill); }

// ICB finds each bug with the fewest preemptions that show it, and shrinking
// brings a random schedule down to the same number.
// RUN: %rwcc -g -O1 %s -o %t
// RUN: %exits 66 %explore 5000 --strategy icb --no-shrink -- %t order 2>&1 | FileCheck %s -DP=0
// RUN: %exits 66 %explore 5000 --strategy icb --no-shrink -- %t lost_update 2>&1 | FileCheck %s -DP=1
// RUN: %exits 66 %explore 5000 --strategy icb --no-shrink -- %t two_looks 2>&1 | FileCheck %s -DP=2
// RUN: %exits 66 %explore 5000 --strategy icb --no-shrink -- %t three_looks 2>&1 | FileCheck %s -DP=3
// RUN: %exits 66 %explore 5000 --strategy random -- %t three_looks 2>&1 | FileCheck %s -DP=3
// RUN: %exits 66 %explore 5000 --strategy random -- %t noisy 2>&1 | FileCheck %s -DP=1
// CHECK: SUMMARY: RaceWindow: assertion failure
// CHECK: explore: failed at schedule {{[0-9]+}} ([[P]] preemptions)

// RUN: %explore 5000 --strategy icb -- %t atomic_update | FileCheck %s --check-prefix=ALL
// ALL: explore: verified, all {{[0-9]+}} schedules

// RUN: %explore 30 --strategy icb -- %t three_looks | FileCheck %s --check-prefix=SOME
// SOME: explore: tried every fair schedule with at most {{[01]}} preemptions
// SOME-NEXT: explore: no failure in 30 schedules
#include "scenarios.h"

static atomic_int value, outer, inner, noise;

static void append(long digit) {
  int seen = value;
  while (
      !atomic_compare_exchange_strong(&value, &seen, seen * 10 + digit + 1)) {
  }
}

SCENARIO(order) {
  COPIES(3, append);
  assert(value != 312);
}

static void load_then_store(long me) { value = value + 1; }

SCENARIO(lost_update) {
  COPIES(2, load_then_store);
  assert(value == 2);
}

static void amid_noise(long me) {
  for (int i = 0; i < 10; i++) {
    noise++;
    if (i == 5)
      load_then_store(me);
  }
}

SCENARIO(noisy) {
  COPIES(4, amid_noise);
  assert(value == 4);
}

static void add(long me) { value++; }

SCENARIO(atomic_update) {
  COPIES(2, add);
  assert(value == 2);
}

static void nest(long me) {
  outer = 1;
  inner = 1;
  inner = 0;
  outer = 0;
}

static void look_twice(long me) {
  const int before = outer;
  assert(!inner || before);
}

static void look_thrice(long me) {
  const int before = outer, within = inner, after = outer;
  assert(before || after || !within);
}

SCENARIO(two_looks) { TOGETHER(nest, look_twice); }
SCENARIO(three_looks) { TOGETHER(nest, look_thrice); }

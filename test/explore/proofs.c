// The exhaustive search ends on endless programs, and says `verified` only when
// nothing was left out.
// RUN: %rwcc -g -O2 %s -o %t && %rwcc -g -O0 %s -o %t.O0
// DEFINE: %{prove} = %explore 5000 --strategy exhaustive
// RUN: %{prove} -- %t peterson | FileCheck %s
// RUN: %{prove} -- %t.O0 peterson | FileCheck %s
// RUN: %{prove} --ignore-races -- %t plain_peterson | FileCheck %s
// RUN: %{prove} --ignore-races -- %t.O0 plain_peterson | FileCheck %s
// RUN: %{prove} -- %t ordered_forks | FileCheck %s
// RUN: %{prove} -- %t.O0 counter_under_lock | FileCheck %s
// RUN: %{prove} -- %t invariant_holds | FileCheck %s
// CHECK: explore: assuming
// CHECK: explore: verified, all {{[0-9]+}} schedules

// Threads that share nothing need no second order.
// RUN: %explore 20 --strategy exhaustive -- %t independent | FileCheck %s

// The shortest way in takes both threads through the wait before either raises
// its flag.
// RUN: %exits 66 %{prove} -- %t flag_lock 2>&1 | FileCheck %s --check-prefix=SHORTEST
// SHORTEST-DAG: enters region 'critical'
// SHORTEST-DAG: is inside region 'critical'
// SHORTEST: SUMMARY: RaceWindow: mutual exclusion violation
// SHORTEST: {{^ +}}10 {{.*}}enter 'critical'
// SHORTEST-EMPTY:

// RUN: %exits 66 %{prove} -- %t invariant_breaks 2>&1 | FileCheck %s -DKIND='invariant violation' --check-prefix=FOUND
// RUN: %exits 66 %{prove} -- %t greedy_forks 2>&1 | FileCheck %s -DKIND=deadlock --check-prefix=FOUND

// States that differ only in a register, in a thread's result, or in what
// happened before what, are not the same.
// RUN: %exits 66 %{prove} -- %t counts_in_a_register 2>&1 | FileCheck %s -DKIND='assertion failure' --check-prefix=FOUND
// RUN: %exits 66 %{prove} -- %t differs_in_result 2>&1 | FileCheck %s -DKIND='assertion failure' --check-prefix=FOUND
// RUN: %exits 66 %{prove} -- %t differs_in_order 2>&1 | FileCheck %s -DKIND='data race' --check-prefix=FOUND
// FOUND: SUMMARY: RaceWindow: [[KIND]]

// RUN: %explore 100 --strategy exhaustive -- %t counts_for_ever | FileCheck %s --check-prefix=OPEN
// OPEN: explore: no failure in 100 schedules
#include "scenarios.h"

#include <racewindow.h>

static atomic_int wants[2], turn, counts[8];
static volatile int plain_wants[2], plain_turn;
static pthread_mutex_t forks[3];
static int value;

static void critical(void) {
  racewindow_region_enter("critical");
  racewindow_region_exit("critical");
}

#define PETERSON(name, wants, turn)                                            \
  static void name(long me) {                                                  \
    for (;;) {                                                                 \
      wants[me] = 1;                                                           \
      turn = 1 - me;                                                           \
      while (wants[1 - me] && turn != me) {                                    \
      }                                                                        \
      critical();                                                              \
      wants[me] = 0;                                                           \
    }                                                                          \
  }
PETERSON(with_atomics, wants, turn)
PETERSON(with_plain_flags, plain_wants, plain_turn)

SCENARIO(peterson) { COPIES(2, with_atomics); }
SCENARIO(plain_peterson) { COPIES(2, with_plain_flags); }

static void wait_then_raise(long me) {
  for (;;) {
    while (wants[1 - me]) {
    }
    wants[me] = 1;
    critical();
    wants[me] = 0;
  }
}

SCENARIO(flag_lock) { COPIES(2, wait_then_raise); }

static void dine(int first, int second) {
  for (;;) {
    pthread_mutex_lock(&forks[first]);
    pthread_mutex_lock(&forks[second]);
    critical();
    pthread_mutex_unlock(&forks[second]);
    pthread_mutex_unlock(&forks[first]);
  }
}

static void left_first(long seat) { dine(seat, (seat + 1) % 3); }
static void lower_first(long seat) {
  seat == 2 ? dine(0, 2) : left_first(seat);
}

SCENARIO(greedy_forks) { COPIES(3, left_first); }
SCENARIO(ordered_forks) { COPIES(3, lower_first); }

static void count_to_three(long me) {
  for (;;) {
    pthread_mutex_lock(forks);
    value = (value + 1) % 3;
    pthread_mutex_unlock(forks);
    racewindow_progress();
  }
}

SCENARIO(counter_under_lock) { COPIES(2, count_to_three); }

static void count_alone(long me) {
  for (int i = 0; i < 4; i++)
    counts[me]++;
}

SCENARIO(independent) { COPIES(8, count_alone); }

static int at_most(void *limit) {
  return counts[0] + counts[1] <= *(int *)limit;
}

static void flicker(long me) {
  counts[me]++;
  counts[me]--;
}

static void limit_to(int limit) {
  racewindow_invariant("few at once", at_most, &limit);
  COPIES(2, flicker);
  racewindow_invariant("few at once", NULL, NULL);
}

SCENARIO(invariant_holds) { limit_to(2); }
SCENARIO(invariant_breaks) { limit_to(1); }

static void give_up_late(long me) {
  for (int tries = 0; !turn; tries++)
    assert(tries < 50);
}

static void release(long me) { turn = 1; }

SCENARIO(counts_in_a_register) { TOGETHER(release, give_up_late); }

static void *look(void *unused) { return (void *)(long)turn; }

SCENARIO(differs_in_result) {
  pthread_t thread;
  void *result = NULL;
  pthread_create(&thread, NULL, look, NULL);
  turn = 1;
  pthread_join(thread, &result);
  assert(result);
}

static void write_then_pass(long me) {
  value = 1;
  pthread_mutex_lock(forks);
  pthread_mutex_unlock(forks);
  atomic_store_explicit(&turn, 1, memory_order_relaxed);
}

static void pass_then_write(long me) {
  pthread_mutex_lock(forks);
  pthread_mutex_unlock(forks);
  while (!atomic_load_explicit(&turn, memory_order_relaxed)) {
  }
  value = 2;
}

SCENARIO(differs_in_order) { TOGETHER(write_then_pass, pass_then_write); }

static void count_up(long me) {
  for (;; racewindow_progress())
    counts[0]++;
}

SCENARIO(counts_for_ever) { COPIES(2, count_up); }

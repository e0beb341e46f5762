// Lets a test's threads take turns in a fixed order that is no synchronization:
// the counter is relaxed, so it adds no happens-before edge. For C and C++.
//
//     first thread:  Shared = 1; pass_turn();
//     second thread: await_turn(1); Shared = 2;
#ifndef RACEWINDOW_TEST_TURNS_H
#define RACEWINDOW_TEST_TURNS_H

#include <sched.h>

// Weak, so that the files of one program share it.
__attribute__((weak)) int CurrentTurn;

/// Waits until pass_turn has been called \p Turn times.
static inline void await_turn(int Turn) {
  while (__atomic_load_n(&CurrentTurn, __ATOMIC_RELAXED) < Turn)
    sched_yield();
  __asm__ volatile("" ::: "memory");
}

static inline void pass_turn(void) {
  __asm__ volatile("" ::: "memory");
  __atomic_fetch_add(&CurrentTurn, 1, __ATOMIC_RELAXED);
}

#endif

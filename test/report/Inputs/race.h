// Runs two functions in two threads, one after the other but unsynchronized.
#ifndef RACEWINDOW_TEST_RACE_H
#define RACEWINDOW_TEST_RACE_H

#include "turns.h"

#include <pthread.h>

// NOLINTBEGIN(modernize-use-nullptr): C includes this too.
static int TurnsTaken;

static void *run_first(void *Function) {
  ((void (*)(void))Function)();
  pass_turn();
  return NULL;
}

/// \p First runs in a new thread, and \p Second in this one.
static inline void race(void (*First)(void), void (*Second)(void)) {
  pthread_t Thread;
  pthread_create(&Thread, NULL, run_first, (void *)First);
  await_turn(++TurnsTaken);
  Second();
  pthread_join(Thread, NULL);
}

// NOLINTEND(modernize-use-nullptr)

#endif

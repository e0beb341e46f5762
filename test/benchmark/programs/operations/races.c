// Races on purpose. The threads take turns through a relaxed counter, which
// orders nothing.
#include "cases.h"

#include <sched.h>
#include <stdatomic.h>

enum { Turns = 100 };

static volatile long Shared;
static atomic_long Turn, Players;

static void awaitTurn(long Wanted) {
  while (atomic_load_explicit(&Turn, memory_order_relaxed) != Wanted)
    sched_yield();
}

static void passTurn(void) {
  atomic_fetch_add_explicit(&Turn, 1, memory_order_relaxed);
}

static void *writeFirst(void *Unused) {
  Shared = 1;
  passTurn();
  return Unused;
}

CASE("race-first-report", firstReport, 1) {
  pthread_t Other;
  REQUIRE(pthread_create(&Other, NULL, writeFirst, NULL) == 0);
  awaitTurn(1);
  restartClocks();
  Shared = Size;
  pthread_join(Other, NULL);
  return 1;
}

/// Each write races with the other thread's last, and follows a release, so
/// that no detector can dismiss it as a repeat.
static long play(long Size) {
  pthread_mutex_t Private = PTHREAD_MUTEX_INITIALIZER;
  const long Player =
      atomic_fetch_add_explicit(&Players, 1, memory_order_relaxed);
  for (long Round = Player; Round < Turns; Round += 2) {
    awaitTurn(Round);
    // The report itself is the case above.
    if (Round == 2)
      restartClocks();
    for (long I = 0; I < Size / Turns; ++I) {
      pthread_mutex_lock(&Private);
      Shared = I;
      pthread_mutex_unlock(&Private);
    }
    passTurn();
  }
  return Size / Turns * (Turns - 2) / 2;
}

CASE("race-million-in-turns", inTurns, 1000000) {
  return inThreads(2, play, Size);
}

static long hammer(long Size) {
  for (long I = 0; I < Size; ++I)
    Shared = Shared + 1;
  return Size;
}

// With its one report.
CASE("race-million-at-once", atOnce, 500000) {
  return inThreads(2, hammer, Size);
}

static long Counter;

static long countAndPeek(long Size) {
  for (long I = 0; I < Size; ++I) {
    __atomic_fetch_add(&Counter, 1, __ATOMIC_RELAXED);
    if (I == Size / 10)
      (void)*(volatile long *)&Counter;
  }
  return Size;
}

// A plain read stays unordered with all the atomic updates that follow.
CASE("race-on-hot-atomic", hotAtomic, 500000) {
  return inThreads(2, countAndPeek, Size);
}

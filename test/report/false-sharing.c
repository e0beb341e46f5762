// false_sharing=1 ranks the blocks that threads pass back and forth without
// sharing a byte.
// RUN: %rwcc -g -O1 %s -o %t
// RUN: %t 2>&1 | count 0
// RUN: env RACEWINDOW_OPTIONS=false_sharing=1 %exits 66 %t 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not="RaceWindow: "
#include "Inputs/race.h"

#include <stdlib.h>

#define BLOCK _Alignas(64)

BLOCK volatile long Hits[8];
BLOCK volatile long Padded[16];
BLOCK volatile long ReadOnly[8];
BLOCK long TrulyShared[8];
BLOCK volatile long Busy[8];
BLOCK volatile long InTurn[8];
static long *Tickets;

enum { Rounds = 200 };

static void play(int Me) {
  for (int Round = 0; Round < Rounds; ++Round) {
    await_turn(2 * Round + Me);
    ++Hits[Me];
    if (Round % 2)
      __atomic_fetch_add(&Tickets[2 * Me + 1], 1, __ATOMIC_RELAXED);
    ++Padded[8 * Me];
    (void)ReadOnly[Me];
    __atomic_fetch_add(&TrulyShared[Me], 1, __ATOMIC_RELAXED);
    __atomic_fetch_add(&TrulyShared[7], 1, __ATOMIC_RELAXED);
    pass_turn();
  }
}

static void *play_second(void *Unused) {
  play(1);
  return Unused;
}

static void count(volatile long *Counter) {
  for (int I = 0; I < 2000; ++I)
    ++*Counter;
}
static void count_busy_0(void) { count(&Busy[0]); }
static void count_busy_1(void) { count(&Busy[1]); }
static void *count_in_turn(void *Unused) {
  count(&InTurn[1]);
  return Unused;
}

int main(void) {
  Tickets = aligned_alloc(64, 64);
  pthread_t Thread;
  pthread_create(&Thread, 0, play_second, 0);
  play(0);
  pthread_join(Thread, 0);
  TurnsTaken = 2 * Rounds;

  // These never alternate, and the main thread has set both counters.
  Busy[0] = Busy[1] = 0;
  race(count_busy_0, count_busy_1);

  // Phases that are ordered cannot fight.
  count(&InTurn[0]);
  pthread_create(&Thread, 0, count_in_turn, 0);
  pthread_join(Thread, 0);
}

// CHECK: RaceWindow: false sharing on 'Hits': the block at {{.*}} changed hands 398 times
// CHECK: Write of 8 bytes at 'Hits' by the main thread
// CHECK: Write of 8 bytes at 'Hits'+8 by thread 1
// CHECK: SUMMARY: RaceWindow: false sharing {{.*}}false-sharing.c:26 in play

// CHECK: RaceWindow: false sharing: the block at {{.*}} changed hands 198 times
// CHECK: Atomic write of 8 bytes at offset 8 of the heap block by the main thread
// CHECK: Atomic write of 8 bytes at offset 24 of the heap block by thread 1
// CHECK: SUMMARY: RaceWindow: false sharing {{.*}}false-sharing.c:28 in play

// CHECK: RaceWindow: false sharing on 'Busy': the block at {{.*}} changed hands 1 time
// CHECK: SUMMARY: RaceWindow: false sharing {{.*}} in count

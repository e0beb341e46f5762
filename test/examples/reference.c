// The reference example: eight threads make the accesses of reference.csv, one
// each, in that order. The relaxed turn orders nothing, so under the default
// rule the write and the reads of block 512 race.
//
// RUN: %clang -fpass-plugin=%plugin -g %s -o %t
// RUN: env RACEWINDOW_OPTIONS=rule=window %exits 66 %t >%t.out 2>%t.err
// RUN: count 0 <%t.out
// RUN: diff %S/reference.txt %t.err
// RUN: %exits 66 %t 2>&1 | FileCheck %s
//
// RUN: %rwcc -O2 -g %s -o %t
// RUN: env RACEWINDOW_OPTIONS=rule=window %exits 66 %t 2>%t.err
// RUN: diff %S/reference.txt %t.err
//
// CHECK: SUMMARY: RaceWindow: data race {{.*}}reference.c:{{[0-9]+}} in
// accessOnce
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { Threads = 8 };

static const struct {
  int Block;
  char Operation;
} Plan[Threads] = {{932, 'R'}, {512, 'W'}, {932, 'R'}, {512, 'R'},
                   {432, 'R'}, {512, 'R'}, {835, 'W'}, {432, 'R'}};

_Alignas(64) volatile char Memory[1024][64];
static atomic_long Turn;

static void awaitTurn(long Wanted) {
  while (atomic_load_explicit(&Turn, memory_order_relaxed) != Wanted)
    sched_yield();
}

static void *accessOnce(void *Argument) {
  const long Id = (long)Argument;
  volatile char *Cell = Memory[Plan[Id - 1].Block];
  const int Writes = Plan[Id - 1].Operation == 'W';
  awaitTurn(Id);
  if (Writes)
    *Cell = 1;
  else
    (void)*Cell;
  atomic_store_explicit(&Turn, Id + 1, memory_order_relaxed);
  return 0;
}

int main(void) {
  pthread_t Handles[Threads];
  for (long Id = 1; Id <= Threads; Id++)
    pthread_create(&Handles[Id - 1], 0, accessOnce, (void *)Id);
  atomic_store_explicit(&Turn, 1, memory_order_relaxed);
  awaitTurn(Threads + 1);
  for (int I = 0; I < Threads; I++)
    pthread_join(Handles[I], 0);
  return 0;
}

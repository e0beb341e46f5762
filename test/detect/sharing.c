// However threads have shared memory, hot code that then races on it is found,
// with the callers and the locks of the access that only a log remembers.
// RUN: %rwcc -g -O2 %s -o %t
// RUN: %t 2>&1 | count 0
// RUN: %eager %t 2>&1 | count 0
// RUN: %tiny %t 2>&1 | count 0
// DEFINE: %{check} = 2>&1 | FileCheck %s
// RUN: %exits 66 %t ownPagesRacy %{check}
// RUN: %exits 66 %t rotatingPagesRacy %{check}
// RUN: %exits 66 %t stripedLocksRacy %{check}
// RUN: %exits 66 %t interleavedBytesRacy %{check}
// RUN: %exits 66 %t readMostlyRacy %{check}
// RUN: %exits 66 %t besideCountersRacy %{check}
// RUN: %exits 66 %t heapChurnRacy %{check}
// RUN: %eager %exits 66 %t interleavedBytesRacy %{check}
// RUN: %eager %exits 66 %t heapChurnRacy %{check}
#include "Inputs/team.h"

enum { PageSize = 4096, Stripes = 16 };

static _Alignas(PageSize) char Pages[TeamSize][PageSize];
static pthread_mutex_t Locks[Stripes];
static pthread_mutex_t Unrelated = PTHREAD_MUTEX_INITIALIZER;

// CHECK: RaceWindow: data race
// CHECK: Read of 1 byte {{.*}} holding no lock
// CHECK-NEXT: #0 load {{.*}}sharing.c:[[@LINE+1]]
NOINLINE static char load(const volatile char *Byte) { return *Byte; }

// CHECK: Earlier write of 1 byte {{.*}} holding 'Unrelated':
// CHECK-NEXT: #0 store {{.*}}sharing.c:[[@LINE+1]]
NOINLINE static void store(volatile char *Byte) { *Byte = 1; }

NOINLINE static void storeLast(char *Byte) {
  pthread_mutex_lock(&Unrelated);
  // CHECK: #1 storeLast {{.*}}sharing.c:[[@LINE+1]]
  store(Byte);
  pthread_mutex_unlock(&Unrelated);
}

// Thread 0 writes the byte and thread 1 reads it.
NOINLINE static void finish(int Id, char *Byte) {
  meet();
  if (Id == 0) {
    // CHECK-NEXT: #2 finish {{.*}}sharing.c:[[@LINE+1]]
    storeLast(Byte);
    pass_turn();
  }
  if (!IsRacy)
    meet();
  await_turn(1);
  if (Id == 1)
    load(Byte);
}
// CHECK: SUMMARY
// CHECK-NOT: SUMMARY

static void useOwnPage(int Id) {
  for (int I = 0; I < Rounds; ++I)
    store(&Pages[Id][I % PageSize]), load(&Pages[Id][I * 7 % PageSize]);
  finish(Id, Pages[0]);
}
TWINS(ownPages, useOwnPage)

static void rotatePages(int Id) {
  for (int Phase = 1; Phase <= 5 * TeamSize; ++Phase) {
    char *Page = Pages[(Id + Phase) % TeamSize];
    for (int I = 0; I < PageSize; I += 3)
      load(&Page[I]), store(&Page[I]);
    meet();
  }
  finish(Id, Pages[0]);
}
TWINS(rotatingPages, rotatePages)

static void useStripes(int Id) {
  uint64_t Random = Id;
  for (int I = 0; I < Rounds; ++I) {
    const unsigned At = randomBelow(&Random, PageSize);
    pthread_mutex_lock(&Locks[At / 8 % Stripes]);
    load(&Pages[0][At]), store(&Pages[0][At]);
    pthread_mutex_unlock(&Locks[At / 8 % Stripes]);
  }
  finish(Id, Pages[0]);
}
TWINS(stripedLocks, useStripes)

static void useOwnBytes(int Id) {
  uint64_t Random = Id;
  for (int I = 0; I < Rounds; ++I) {
    char *Own = &Pages[0][randomBelow(&Random, 256) * TeamSize + Id];
    load(Own), store(Own);
    if (I % 4096 == 0)
      meet();
  }
  finish(Id, Pages[0]);
}
TWINS(interleavedBytes, useOwnBytes)

static void readUnderSharedLock(int Id) {
  static pthread_rwlock_t Table = PTHREAD_RWLOCK_INITIALIZER;
  uint64_t Random = Id;
  for (int I = 0; I < Rounds; ++I) {
    char *Byte = &Pages[I % 2][randomBelow(&Random, PageSize)];
    if (randomBelow(&Random, 16))
      pthread_rwlock_rdlock(&Table), load(Byte);
    else
      pthread_rwlock_wrlock(&Table), store(Byte);
    pthread_rwlock_unlock(&Table);
  }
  finish(Id, Pages[0]);
}
TWINS(readMostly, readUnderSharedLock)

static void countBesideData(int Id) {
  static struct {
    int Counter;
    char Own[TeamSize];
    char Constant;
  } Mixed[8];
  for (int I = 0; I < Rounds; ++I) {
    __atomic_fetch_add(&Mixed[I % 8].Counter, 1, __ATOMIC_RELAXED);
    store(&Mixed[I % 8].Own[Id]), load(&Mixed[I % 8].Constant);
  }
  finish(Id, Mixed[0].Own);
}
TWINS(besideCounters, countBesideData)

// Blocks change hands through a table, and whoever takes one frees it.
static void tradeBlocks(int Id) {
  static char *Table[64];
  uint64_t Random = Id;
  for (int I = 0; I < Rounds; ++I) {
    const size_t Size = 2 + randomBelow(&Random, I % 16 ? 64 : 9000);
    char *Block = malloc(Size);
    store(Block), store(Block + Size - 1);
    Block = __atomic_exchange_n(&Table[randomBelow(&Random, 64)], Block,
                                __ATOMIC_ACQ_REL);
    if (Block)
      load(Block), store(Block + 1);
    free(Block);
  }
  meet();
  finish(Id, Table[0]);
}
TWINS(heapChurn, tradeBlocks)

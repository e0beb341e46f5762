// More threads, alive at once or one after another.
#include "cases.h"

#include <semaphore.h>

enum { TotalRounds = 200000, Words = 128, Batch = 8 };

static pthread_barrier_t Barrier;
static pthread_mutex_t Mutex = PTHREAD_MUTEX_INITIALIZER;
static long Table[Words], Total;
static sem_t Ended;

static void addToTotal(long Value) {
  pthread_mutex_lock(&Mutex);
  Total += Value;
  ESCAPE(&Total);
  pthread_mutex_unlock(&Mutex);
}

/// Reads shared data, updates its own, and takes a lock after each round.
static long work(long Rounds) {
  long Own[Words] = {0};
  if (pthread_barrier_wait(&Barrier) == PTHREAD_BARRIER_SERIAL_THREAD)
    restartClocks();
  pthread_barrier_wait(&Barrier);
  uint64_t Random = 0;
  for (long Round = 0; Round < Rounds; ++Round) {
    for (int I = 0; I < Words; ++I) {
      const uint64_t Bits = nextRandom(&Random);
      Own[Bits % Words] = Table[(Bits >> 32) % Words] + I;
    }
    ESCAPE(Own);
    addToTotal(Own[0]);
  }
  return Rounds * Words * 2;
}

CASE("live-threads", live, 10) {
  ESCAPE(Table);
  pthread_barrier_init(&Barrier, NULL, Size);
  return inThreads(Size, work, TotalRounds / Size);
}

static long visit(long Value) {
  addToTotal(Value);
  return 1;
}

static long idle(long Value) {
  addToTotal(Value);
  pthread_barrier_wait(&Barrier);
  return 1;
}

CASE("idle-threads", idlers, 10) {
  pthread_barrier_init(&Barrier, NULL, Size);
  return inThreads(Size, idle, 1);
}

CASE("short-threads", joined, 10000) {
  long Done = 0;
  while (Done < Size)
    Done += inThreads(Batch, visit, 1);
  return Done;
}

static void *visitAndPost(void *Unused) {
  addToTotal(1);
  sem_post(&Ended);
  return Unused;
}

CASE("detached-threads", detached, 10000) {
  sem_init(&Ended, 0, Batch);
  for (long I = 0; I < Size; ++I) {
    pthread_t Thread;
    sem_wait(&Ended);
    REQUIRE(pthread_create(&Thread, NULL, visitAndPost, NULL) == 0);
    pthread_detach(Thread);
  }
  for (int I = 0; I < Batch; ++I)
    sem_wait(&Ended);
  return Size;
}

// One operation is a lock and its unlock, or a post and its wait.
#include "cases.h"

#include <semaphore.h>

enum { Count = 1000000, Spread = 4096 };

static pthread_mutex_t Mutex, Inner, Mutexes[Spread];
static pthread_rwlock_t SharedLock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t Condition = PTHREAD_COND_INITIALIZER;
static pthread_once_t Once = PTHREAD_ONCE_INIT;
static pthread_barrier_t Barrier;
static long Counter;

static void lockAndUnlock(pthread_mutex_t *Which) {
  pthread_mutex_lock(Which);
  pthread_mutex_unlock(Which);
}

static void nothing(void) {}

REPEAT("mutex", mutex, Count, lockAndUnlock(&Mutex))

REPEAT("mutex-spread", spread, Count, lockAndUnlock(&Mutexes[I % Spread]))

REPEAT("mutex-nested", nested, Count, pthread_mutex_lock(&Mutex);
       lockAndUnlock(&Inner); pthread_mutex_unlock(&Mutex))

REPEAT("mutex-counter", count, Count, pthread_mutex_lock(&Mutex); ++Counter;
       ESCAPE(&Counter); pthread_mutex_unlock(&Mutex))

CASE("mutex-counter-2-threads", countInTwo, Count / 4) {
  return inThreads(2, count, Size);
}

REPEAT("mutex-lifetime", lifetime, Count / 4, pthread_mutex_init(&Inner, NULL);
       lockAndUnlock(&Inner); pthread_mutex_destroy(&Inner))

REPEAT("rwlock-read", readLock, Count, pthread_rwlock_rdlock(&SharedLock);
       pthread_rwlock_unlock(&SharedLock))

REPEAT("rwlock-write", writeLock, Count, pthread_rwlock_wrlock(&SharedLock);
       pthread_rwlock_unlock(&SharedLock))

REPEAT("condition-signal", signalNobody, Count, pthread_cond_signal(&Condition))

REPEAT("once", once, Count, pthread_once(&Once, nothing))

CASE("spin-lock", spin, Count) {
  pthread_spinlock_t Lock;
  pthread_spin_init(&Lock, PTHREAD_PROCESS_PRIVATE);
  for (long I = 0; I < Size; ++I) {
    pthread_spin_lock(&Lock);
    pthread_spin_unlock(&Lock);
  }
  return Size;
}

CASE("semaphore", semaphore, Count) {
  sem_t Semaphore;
  sem_init(&Semaphore, 0, 0);
  for (long I = 0; I < Size; ++I) {
    sem_post(&Semaphore);
    sem_wait(&Semaphore);
  }
  return Size;
}

static long meet(long Size) {
  for (long I = 0; I < Size; ++I)
    pthread_barrier_wait(&Barrier);
  return Size;
}

CASE("barrier-2-threads", barrier, 5000) {
  pthread_barrier_init(&Barrier, NULL, 2);
  return inThreads(2, meet, Size);
}

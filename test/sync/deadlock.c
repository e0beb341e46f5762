// A cycle of blocked threads is reported at once, and other waits are not.
// RUN: %rwcc -g -O1 %s -o %t
// RUN: %t 2>&1 | count 0
// RUN: %exits 66 %t ring 2>&1 | FileCheck %s --check-prefixes=CHECK,RING
// RUN: %exits 66 %t relock 2>&1 | FileCheck %s
// RUN: %exits 66 %t spinLocks 2>&1 | FileCheck %s
// RUN: %exits 66 %t upgrade 2>&1 | FileCheck %s
// RUN: %exits 66 %t behindReader 2>&1 | FileCheck %s
// RUN: %exits 66 %t joinUnderLock 2>&1 | FileCheck %s --check-prefixes=CHECK,JOIN
// RUN: %exits 66 %t joinOfWaiter 2>&1 | FileCheck %s --check-prefixes=CHECK,WAIT
// RUN: %exits 66 %t insideOnce 2>&1 | FileCheck %s --check-prefixes=CHECK,ONCE
#include "Inputs/scenario.h"

#include <sys/mman.h>

enum { Seats = 5 };
pthread_mutex_t Forks[Seats];
pthread_rwlock_t RwLock = PTHREAD_RWLOCK_INITIALIZER;
pthread_cond_t Condition = PTHREAD_COND_INITIALIZER;
pthread_spinlock_t Spins[2];

static void *dine(void *Seat) {
  pthread_mutex_lock(&Forks[(long)Seat]);
  pass_turn();
  await_turn(Seats);
  // RING-COUNT-5: #0 dine {{.*}}deadlock.c:[[@LINE+1]]
  pthread_mutex_lock(&Forks[((long)Seat + 1) % Seats]);
  return NULL;
}

SCENARIO(ring) {
  for (long Seat = 1; Seat < Seats; ++Seat)
    spawn(dine, (void *)Seat);
  dine(NULL);
}

SCENARIO(relock) {
  pthread_mutex_lock(&Forks[0]);
  pthread_mutex_lock(&Forks[0]);
}

static void *spinCrosswise(void *First) {
  pthread_spin_lock(&Spins[(long)First]);
  pass_turn();
  await_turn(2);
  pthread_spin_lock(&Spins[!First]);
  return NULL;
}

SCENARIO(spinLocks) {
  pthread_spin_init(&Spins[0], 0);
  pthread_spin_init(&Spins[1], 0);
  spawn(spinCrosswise, (void *)1);
  spinCrosswise(NULL);
}

SCENARIO(upgrade) {
  pthread_rwlock_rdlock(&RwLock);
  pthread_rwlock_wrlock(&RwLock);
}

static void *readThenLock(void *Unused) {
  pthread_rwlock_rdlock(&RwLock);
  pass_turn();
  pthread_mutex_lock(&Forks[0]);
  pthread_mutex_unlock(&Forks[0]);
  pthread_rwlock_unlock(&RwLock);
  return Unused;
}

SCENARIO(behindReader) {
  pthread_mutex_lock(&Forks[0]);
  spawn(readThenLock, NULL);
  await_turn(1);
  pthread_rwlock_wrlock(&RwLock);
}

QUIET(besideReader) {
  pthread_mutex_lock(&Forks[0]);
  const pthread_t Other = spawn(readThenLock, NULL);
  await_turn(1);
  pthread_rwlock_rdlock(&RwLock);
  pthread_rwlock_unlock(&RwLock);
  const struct timespec Past = {0, 0};
  assert(pthread_rwlock_timedwrlock(&RwLock, &Past) == ETIMEDOUT);
  assert(pthread_timedjoin_np(Other, NULL, &Past) == ETIMEDOUT);
  pthread_mutex_unlock(&Forks[0]);
  join(Other);
}

// JOIN-DAG: The main thread waits to join a thread (blocked by thread 1)
// JOIN-DAG: Thread 1 waits for mutex 'Forks'
SCENARIO(joinUnderLock) {
  pthread_mutex_lock(&Forks[0]);
  join(spawn(readThenLock, NULL));
}

static void *awaitSignal(void *Unused) {
  pthread_mutex_lock(&Forks[0]);
  pass_turn();
  // WAIT: Thread 1 waits on a condition and must retake mutex 'Forks'
  // WAIT-NEXT: awaitSignal {{.*}}deadlock.c:[[@LINE+2]]
  for (;;)
    pthread_cond_wait(&Condition, &Forks[0]);
  return Unused;
}

SCENARIO(joinOfWaiter) {
  const pthread_t Other = spawn(awaitSignal, NULL);
  await_turn(1);
  pthread_mutex_lock(&Forks[0]);
  pthread_cond_signal(&Condition);
  join(Other);
}

pthread_once_t Once = PTHREAD_ONCE_INIT;

static void initialize(void) { readThenLock(NULL); }

static void *runOnce(void *Unused) {
  pthread_once(&Once, initialize);
  return Unused;
}

// ONCE: The main thread waits for the initialization guarded by 'Once'
SCENARIO(insideOnce) {
  pthread_mutex_lock(&Forks[0]);
  spawn(runOnce, NULL);
  await_turn(1);
  runOnce(NULL);
}

QUIET(refusals) {
  pthread_mutex_t Checked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
  pthread_mutex_lock(&Checked);
  assert(pthread_mutex_lock(&Checked) == EDEADLK);
  pthread_mutex_unlock(&Checked);
  pthread_rwlock_wrlock(&RwLock);
  assert(pthread_rwlock_wrlock(&RwLock) == EDEADLK);
  assert(pthread_rwlock_rdlock(&RwLock) == EDEADLK);
  assert(pthread_join(pthread_self(), NULL) == EDEADLK);
}

static void *contend(void *Unused) {
  for (int Round = 0; Round < 3000; ++Round) {
    const int First = Round % (Seats - 1);
    Round % 7 ? pthread_rwlock_rdlock(&RwLock) : pthread_rwlock_wrlock(&RwLock);
    pthread_mutex_lock(&Forks[First]);
    pthread_mutex_lock(&Forks[First + 1]);
    pthread_mutex_unlock(&Forks[First]);
    pthread_rwlock_unlock(&RwLock);
    pthread_mutex_unlock(&Forks[First + 1]);
  }
  return Unused;
}

QUIET(contention) {
  pthread_t Threads[6];
  for (int I = 0; I < 6; ++I)
    Threads[I] = spawn(contend, NULL);
  for (int I = 0; I < 6; ++I)
    join(Threads[I]);
}

QUIET(heldByParentProcess) {
  pthread_mutex_t *Shared = mmap(NULL, sizeof *Shared, PROT_READ | PROT_WRITE,
                                 MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  pthread_mutexattr_t Attributes;
  pthread_mutexattr_init(&Attributes);
  pthread_mutexattr_setpshared(&Attributes, PTHREAD_PROCESS_SHARED);
  pthread_mutex_init(Shared, &Attributes);
  pthread_mutex_lock(Shared);
  const pid_t Child = fork();
  if (!Child)
    _exit(pthread_mutex_lock(Shared) || pthread_mutex_unlock(Shared));
  // glibc's word is 2 once someone waits.
  while (__atomic_load_n(&Shared->__data.__lock, __ATOMIC_RELAXED) != 2)
    sched_yield();
  pthread_mutex_unlock(Shared);
  assert(!statusOf(Child));
}

// CHECK: SUMMARY: RaceWindow: deadlock

// Undefined uses of locks are reported, and defined ones are not.
// RUN: %rwcc -g -O1 %s -o %t
// RUN: %t 2>&1 | count 0
// RUN: %exits 66 %t unlockTwice 2>&1 | FileCheck %s --check-prefix=FREE
// RUN: %exits 66 %t waitUnlocked 2>&1 | FileCheck %s --check-prefix=FREE
// RUN: %exits 66 %t unlockForAnother 2>&1 | FileCheck %s --check-prefix=OTHER --implicit-check-not=SUMMARY
// RUN: %exits 66 %t destroyLocked 2>&1 | FileCheck %s --check-prefix=LOCKED --implicit-check-not=SUMMARY
// RUN: env TSAN_OPTIONS=report_destroy_locked=0 %t destroyLocked 2>&1 | count 0
// RUN: %exits 66 %t lockDestroyed 2>&1 | FileCheck %s --check-prefix=GONE
// RUN: %exits 66 %t destroyDuringUnlock 2>&1 | FileCheck %s --check-prefix=RACE
// RUN: %exits 66 %t lockDuringInitialization 2>&1 | FileCheck %s --check-prefix=RACE
#include "Inputs/scenario.h"

pthread_mutex_t Mutex = PTHREAD_MUTEX_INITIALIZER;
int Data, IsDone;

// FREE: mutex misuse on {{.*}}: unlock of a mutex that is not locked
SCENARIO(unlockTwice) {
  pthread_mutex_lock(&Mutex);
  pthread_mutex_unlock(&Mutex);
  pthread_mutex_unlock(&Mutex);
}

SCENARIO(waitUnlocked) {
  pthread_cond_t Condition = PTHREAD_COND_INITIALIZER;
  pthread_cond_timedwait(&Condition, &Mutex, &(struct timespec){0, 0});
}

static void *writeAndUnlock(void *Unused) {
  ++Data;
  // OTHER: mutex misuse on {{.*}}: unlock of a mutex that another thread holds
  // OTHER: SUMMARY: {{.*}}misuse.c:[[@LINE+1]] in writeAndUnlock
  pthread_mutex_unlock(&Mutex);
  pass_turn();
  return Unused;
}

// The misuse leads to no further report.
SCENARIO(unlockForAnother) {
  pthread_mutex_lock(&Mutex);
  const pthread_t Other = spawn(writeAndUnlock, NULL);
  await_turn(1);
  pthread_mutex_lock(&Mutex);
  ++Data;
  pthread_mutex_unlock(&Mutex);
  join(Other);
}

SCENARIO(destroyLocked) {
  pthread_mutex_lock(&Mutex);
  // LOCKED: mutex misuse on {{.*}}: destruction of a locked mutex
  // LOCKED: SUMMARY: {{.*}}misuse.c:[[@LINE+1]] in destroyLocked
  assert(pthread_mutex_destroy(&Mutex) == EBUSY);
  pthread_mutex_unlock(&Mutex);
}

// GONE: mutex misuse on {{.*}}: lock of a destroyed mutex
SCENARIO(lockDestroyed) {
  pthread_mutex_destroy(&Mutex);
  pthread_mutex_lock(&Mutex);
}

static void *finishUnderLock(void *Unused) {
  pthread_mutex_lock(&Mutex);
  __atomic_store_n(&IsDone, 1, __ATOMIC_RELEASE);
  pthread_mutex_unlock(&Mutex);
  pass_turn();
  return Unused;
}

static void destroyWhenDone(int LocksFirst) {
  const pthread_t Other = spawn(finishUnderLock, NULL);
  await_turn(1);
  assert(__atomic_load_n(&IsDone, __ATOMIC_ACQUIRE));
  if (LocksFirst)
    finishUnderLock(NULL);
  pthread_mutex_destroy(&Mutex);
  join(Other);
}

// RACE: data race on 'Mutex'
SCENARIO(destroyDuringUnlock) { destroyWhenDone(0); }
QUIET(destroyAfterUnlock) { destroyWhenDone(1); }

static void *initializeAndUse(void *Unused) {
  pthread_mutex_init(&Mutex, NULL);
  return finishUnderLock(Unused);
}

SCENARIO(lockDuringInitialization) {
  const pthread_t Other = spawn(initializeAndUse, NULL);
  await_turn(1);
  finishUnderLock(NULL);
  join(Other);
}

QUIET(askErrorCheckingMutex) {
  pthread_mutex_t Checked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
  assert(pthread_mutex_unlock(&Checked) == EPERM);
}

static void *lockAndEnd(void *Unused) {
  pthread_mutex_lock(&Mutex);
  return Unused;
}

QUIET(recoverRobustMutex) {
  pthread_mutexattr_t Attributes;
  pthread_mutexattr_init(&Attributes);
  pthread_mutexattr_setrobust(&Attributes, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_init(&Mutex, &Attributes);
  join(spawn(lockAndEnd, NULL));
  assert(pthread_mutex_lock(&Mutex) == EOWNERDEAD);
  pthread_mutex_consistent(&Mutex);
  pthread_mutex_unlock(&Mutex);
  pthread_mutex_destroy(&Mutex);
}

QUIET(abandonLockedMutexes) {
  for (int I = 0; I < 100; ++I) {
    pthread_mutex_t *Heap = calloc(1, sizeof *Heap);
    pthread_mutex_lock(Heap);
    free(Heap);
    Mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&Mutex);
  }
  pthread_mutex_unlock(&Mutex);
  pthread_mutex_destroy(&Mutex);
}

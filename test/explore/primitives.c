// Each primitive hands a plain value over in every schedule. A mistake in its
// model would show as a race, an assertion or a deadlock.
// RUN: %rwcc -g -O1 %s -o %t
// RUN: %explore 3000 -- %t locks | FileCheck %s
// RUN: %explore 3000 -- %t mutex_types | FileCheck %s
// RUN: %explore 3000 -- %t semaphore | FileCheck %s
// RUN: %explore 3000 -- %t barrier | FileCheck %s
// RUN: %explore 3000 -- %t once | FileCheck %s
// RUN: %explore 3000 -- %t c11 | FileCheck %s
// RUN: %explore 3000 -- %t futex | FileCheck %s
// RUN: %explore 3000 -- %t cancel | FileCheck %s
// RUN: %explore 3000 -- %t exits | FileCheck %s
// RUN: %explore 3000 -- %t spin | FileCheck %s
// RUN: %explore 3000 -- %t assembly | FileCheck %s
// CHECK: explore: verified

// RUN: %exits 66 %explore 500 -- %t spurious 2>&1 | FileCheck %s --check-prefix=SPURIOUS
// SPURIOUS: wake from 'changed' (spuriously)
// RUN: %explore 500 --no-spurious-wake-ups -- %t spurious | FileCheck %s
#define _GNU_SOURCE
#include "scenarios.h"

#include <errno.h>
#include <linux/futex.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

static int value, slots[2];
static atomic_int word;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_spinlock_t spinlock;
static pthread_barrier_t barrier;
static sem_t semaphore;

static void use_locks(long me) {
  pthread_spin_lock(&spinlock);
  slots[0]++;
  pthread_spin_unlock(&spinlock);
  me ? pthread_rwlock_wrlock(&rwlock) : pthread_rwlock_rdlock(&rwlock);
  me ? (void)value++ : assert(value <= 1);
  pthread_rwlock_unlock(&rwlock);
}

SCENARIO(locks) {
  pthread_spin_init(&spinlock, 0);
  COPIES(2, use_locks);
  assert(slots[0] == 2);
}

static pthread_mutex_t recursive = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static pthread_mutex_t checked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;

static void lock_twice(long me) {
  assert(!pthread_mutex_lock(&recursive) && !pthread_mutex_lock(&recursive));
  assert(!pthread_mutex_lock(&checked) &&
         pthread_mutex_lock(&checked) == EDEADLK);
  pthread_mutex_unlock(&checked);
  pthread_mutex_unlock(&recursive);
  value++;
  pthread_mutex_unlock(&recursive);
}

SCENARIO(mutex_types) {
  pthread_mutex_lock(&recursive);
  const pthread_t other = spawn(lock_twice, 0);
  lock_twice(0);
  pthread_mutex_unlock(&recursive);
  pthread_join(other, NULL);
}

static void take_turn(long me) {
  sem_wait(&semaphore);
  value++;
  sem_post(&semaphore);
}

SCENARIO(semaphore) {
  sem_init(&semaphore, 0, 1);
  COPIES(3, take_turn);
  assert(value == 3);
}

static void two_rounds(long me) {
  for (int round = 1; round <= 2; round++) {
    slots[me] = round;
    word += pthread_barrier_wait(&barrier) == PTHREAD_BARRIER_SERIAL_THREAD;
    assert(slots[1 - me] == round);
    pthread_barrier_wait(&barrier);
  }
}

SCENARIO(barrier) {
  pthread_barrier_init(&barrier, NULL, 2);
  COPIES(2, two_rounds);
  assert(word == 2);
}

static void initialize(void) { value = ++word; }

static void use_initialized(long me) {
  static pthread_once_t flag = PTHREAD_ONCE_INIT;
  pthread_once(&flag, initialize);
  assert(value == 1);
}

SCENARIO(once) { COPIES(3, use_initialized); }

static mtx_t c11_mutex;
static cnd_t c11_condition;

static int announce(void *unused) {
  mtx_lock(&c11_mutex);
  value = 1;
  cnd_signal(&c11_condition);
  mtx_unlock(&c11_mutex);
  thrd_yield();
  return 7;
}

SCENARIO(c11) {
  thrd_t thread;
  int result = 0;
  mtx_init(&c11_mutex, mtx_plain);
  cnd_init(&c11_condition);
  thrd_create(&thread, announce, NULL);
  mtx_lock(&c11_mutex);
  while (!value)
    cnd_wait(&c11_condition, &c11_mutex);
  mtx_unlock(&c11_mutex);
  assert(thrd_join(thread, &result) == thrd_success && result == 7);
}

static void futex_section(long me) {
  int unlocked = 0;
  if (!atomic_compare_exchange_strong(&word, &unlocked, 1))
    while (atomic_exchange(&word, 2))
      syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, 2, NULL);
  value++;
  if (atomic_exchange(&word, 0) == 2)
    syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1);
}

SCENARIO(futex) {
  COPIES(2, futex_section);
  assert(value == 2);
}

static void clean_up(void *unused) {
  value++;
  pthread_mutex_unlock(&mutex);
}

static void wait_for_ever(long me) {
  pthread_mutex_lock(&mutex);
  pthread_cleanup_push(clean_up, NULL);
  for (;;)
    pthread_cond_wait(&changed, &mutex);
  pthread_cleanup_pop(0);
}

SCENARIO(cancel) {
  void *result = NULL;
  const pthread_t waiter = spawn(wait_for_ever, 0);
  pthread_cancel(waiter);
  pthread_join(waiter, &result);
  assert(result == PTHREAD_CANCELED && value == 1);
}

static void exit_early(long me) {
  word++;
  pthread_exit(NULL);
}

SCENARIO(exits) {
  pthread_detach(spawn(exit_early, 0));
  const pthread_t other = spawn(exit_early, 0);
  while (pthread_tryjoin_np(other, NULL) == EBUSY) {
  }
  assert(word >= 1);
  pthread_exit(NULL);
}

static void ping_pong(long me) {
  for (int round = 0; round < 2; round++) {
    while (word != me) {
    }
    assert(value++ == 2 * round + me);
    word = 1 - me;
  }
}

SCENARIO(spin) { COPIES(2, ping_pong); }

static int exchange(int *at, int with) {
  __asm__ volatile("xchg %0, %1" : "+r"(with), "+m"(*at) : : "memory");
  return with;
}

static void assembly_section(long me) {
  while (exchange(slots, 1)) {
  }
  value += ++word;
  exchange(slots, 0);
}

SCENARIO(assembly) {
  COPIES(2, assembly_section);
  assert(value == 3);
}

static void wait_once(long me) {
  pthread_mutex_lock(&mutex);
  if (!value)
    pthread_cond_wait(&changed, &mutex);
  assert(value);
  pthread_mutex_unlock(&mutex);
}

static void notify_once(long me) {
  pthread_mutex_lock(&mutex);
  value = 1;
  pthread_cond_signal(&changed);
  pthread_mutex_unlock(&mutex);
}

SCENARIO(spurious) { TOGETHER(wait_once, notify_once); }

// The scheduler knows how the less common kinds of lock behave.
// RUN: %rwcc -g -O1 %s -o %t
// RUN: %explore 500 -- %t robust_owner_dies | FileCheck %s
// RUN: %exits 66 %explore 500 -- %t plain_owner_dies 2>&1 | FileCheck %s --check-prefix=DEAD
// DEAD: SUMMARY: RaceWindow: deadlock

// RUN: %exits 66 %explore 500 -- %t reads_twice_behind_writer 2>&1 | FileCheck %s --check-prefix=BEHIND
// BEHIND-DAG: Thread 1 waits to read-lock mutex 'table' (blocked by thread 2)
// BEHIND-DAG: Thread 2 waits for mutex 'table' (blocked by thread 1)
// RUN: %exits 66 %explore 500 -- %t tries_behind_writer 2>&1 | FileCheck %s --check-prefix=TRY
// TRY: try-lock 'table' (fails)
// RUN: %explore 500 -- %t reads_twice_before_writer | FileCheck %s
// RUN: %explore 500 -- %t writer_gives_up | FileCheck %s
// CHECK: explore: verified
#define _GNU_SOURCE
#include "scenarios.h"

#include <errno.h>
#include <time.h>

static atomic_int is_held;
static pthread_mutex_t mutex;
pthread_rwlock_t table = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

static void die_holding(long me) {
  pthread_mutex_lock(&mutex);
  is_held = 1;
}

static void inherit(int robustness) {
  pthread_mutexattr_t kind;
  pthread_mutexattr_init(&kind);
  pthread_mutexattr_setrobust(&kind, robustness);
  pthread_mutex_init(&mutex, &kind);
  const pthread_t owner = spawn(die_holding, 0);
  while (!is_held) {
  }
  assert(pthread_mutex_lock(&mutex) == EOWNERDEAD);
  pthread_join(owner, NULL);
}

SCENARIO(robust_owner_dies) { inherit(PTHREAD_MUTEX_ROBUST); }
SCENARIO(plain_owner_dies) { inherit(PTHREAD_MUTEX_STALLED); }

static int (*read_again)(pthread_rwlock_t *) = pthread_rwlock_rdlock;

static void read_twice(long me) {
  pthread_rwlock_rdlock(&table);
  assert(read_again(&table) == 0);
  pthread_rwlock_unlock(&table);
  pthread_rwlock_unlock(&table);
}

static void write_once(long me) {
  pthread_rwlock_wrlock(&table);
  pthread_rwlock_unlock(&table);
}

static void write_in_time(long me) {
  const struct timespec end = {time(NULL) + 1, 0};
  if (pthread_rwlock_timedwrlock(&table, &end) == 0)
    pthread_rwlock_unlock(&table);
}

SCENARIO(reads_twice_behind_writer) { TOGETHER(read_twice, write_once); }
SCENARIO(writer_gives_up) { TOGETHER(read_twice, write_in_time); }

SCENARIO(tries_behind_writer) {
  read_again = pthread_rwlock_tryrdlock;
  TOGETHER(read_twice, write_once);
}

SCENARIO(reads_twice_before_writer) {
  pthread_rwlock_init(&table, NULL);
  TOGETHER(read_twice, write_once);
}

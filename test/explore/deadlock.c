// A deadlock names who holds and who waits for what, whatever the primitive.
// RUN: %rwcc -g -O1 %s -o %t
// RUN: %exits 66 %explore 2000 -- %t greedy 2>&1 | FileCheck %s --check-prefixes=CHECK,GREEDY
// GREEDY-DAG: Thread 1 waits for mutex 'forks'+40{{.*}}thread 2{{.*}}holding {{.*}}'forks'{{:?$}}
// GREEDY-DAG: Thread 2 waits for mutex 'forks'+80{{.*}}thread 3{{.*}}holding {{.*}}'forks'+40
// GREEDY-DAG: Thread 3 waits for mutex 'forks'{{.*}}thread 1{{.*}}holding {{.*}}'forks'+80
// RUN: %exits 66 %explore 2000 -- %t beside_a_poller 2>&1 | FileCheck %s
// RUN: %exits 66 %explore 2000 -- %t lost_wake_up 2>&1 | FileCheck %s --check-prefixes=CHECK,LOST
// LOST: waits for a notification of condition 'changed'
// RUN: %exits 66 %explore 2000 -- %t wrong_waiter 2>&1 | FileCheck %s
// RUN: %exits 66 %explore 1 -- %t relock 2>&1 | FileCheck %s
// RUN: %exits 66 %explore 2000 -- %t upgrade 2>&1 | FileCheck %s
// RUN: %exits 66 %explore 1 -- %t short_barrier 2>&1 | FileCheck %s
// RUN: %exits 66 %explore 1 -- %t silent_pipe 2>&1 | FileCheck %s
// RUN: %exits 66 %explore 1 -- %t despite_an_alarm 2>&1 | FileCheck %s
// CHECK: SUMMARY: RaceWindow: deadlock

// A lock-order inversion that cannot deadlock is no finding.
// RUN: %explore 2000 -- %t inversion_in_turn | FileCheck %s --check-prefix=CLEAN
// RUN: %explore 9000 -- %t ordered | FileCheck %s --check-prefix=CLEAN
// CLEAN: explore: verified
#include "scenarios.h"

#include <semaphore.h>
#include <unistd.h>

pthread_mutex_t forks[3];
pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;
static pthread_barrier_t barrier;
static atomic_int done;
static int turn, ends[2];

static void eat(int first, int second) {
  pthread_mutex_lock(&forks[first]);
  pthread_mutex_lock(&forks[second]);
  pthread_mutex_unlock(&forks[second]);
  pthread_mutex_unlock(&forks[first]);
}

static void left_first(long seat) { eat(seat, (seat + 1) % 3); }
static void lower_first(long seat) { seat == 2 ? eat(0, 2) : left_first(seat); }
static void either_way(long seat) { eat(seat, 1 - seat); }

SCENARIO(greedy) { COPIES(3, left_first); }
SCENARIO(ordered) { COPIES(3, lower_first); }

static void poll_done(long me) {
  while (!done)
    usleep(1000);
}

SCENARIO(beside_a_poller) {
  const pthread_t poller = spawn(poll_done, 0);
  COPIES(2, either_way);
  done = 1;
  pthread_join(poller, NULL);
}

static void take_turn(long seat) {
  while (done != seat) {
  }
  either_way(seat);
  done++;
}

SCENARIO(inversion_in_turn) { COPIES(2, take_turn); }

static void await_done(long me) {
  pthread_mutex_lock(forks);
  while (!done)
    pthread_cond_wait(&changed, forks);
  pthread_mutex_unlock(forks);
}

static void notify_unlocked(long me) {
  done = 1;
  pthread_cond_signal(&changed);
}

SCENARIO(lost_wake_up) { TOGETHER(await_done, notify_unlocked); }

// With the waiters woken in order, this would end.
static void pass_turn_on(long me) {
  pthread_mutex_lock(forks);
  done++;
  while (turn != me + 1)
    pthread_cond_wait(&changed, forks);
  turn++;
  pthread_cond_signal(&changed);
  pthread_mutex_unlock(forks);
}

SCENARIO(wrong_waiter) {
  pthread_t threads[2];
  for (int i = 0; i < 2; i++)
    for (threads[i] = spawn(pass_turn_on, i); done == i;) {
    }
  pthread_mutex_lock(forks);
  turn = 1;
  pthread_cond_signal(&changed);
  pthread_mutex_unlock(forks);
  for (int i = 0; i < 2; i++)
    pthread_join(threads[i], NULL);
}

SCENARIO(relock) { eat(0, 0); }

static void read_then_write(long me) {
  pthread_rwlock_rdlock(&table);
  if (me)
    pthread_mutex_lock(forks), pthread_mutex_unlock(forks);
  pthread_rwlock_unlock(&table);
  pthread_mutex_lock(forks);
  pthread_rwlock_wrlock(&table);
  pthread_rwlock_unlock(&table);
  pthread_mutex_unlock(forks);
}

SCENARIO(upgrade) { COPIES(2, read_then_write); }

static void arrive(long me) { pthread_barrier_wait(&barrier); }

SCENARIO(short_barrier) {
  pthread_barrier_init(&barrier, NULL, 3);
  COPIES(2, arrive);
}

static void read_byte(long me) { assert(read(ends[0], &turn, 1) == 1); }

SCENARIO(silent_pipe) {
  assert(pipe(ends) == 0);
  COPIES(1, read_byte);
}

SCENARIO(despite_an_alarm) {
  sem_t never;
  sem_init(&never, 0, 0);
  alarm(600);
  sem_wait(&never);
}

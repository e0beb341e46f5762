// What sets each guided strategy apart.
// RUN: %rwcc -g -O1 %s -o %t

// RaceFuzzer predicts a race that a lock hand-over hides, and brings it about,
// where a random walk does not. It reports no pair that it cannot confirm.
// RUN: %exits 66 %explore 4 --strategy racefuzzer -- %t hidden_by_a_lock 2>&1 | FileCheck %s -DKIND='data race'
// RUN: %explore 200 --strategy random -- %t hidden_by_a_lock
// RUN: %explore 30 --strategy racefuzzer -- %t handed_over | FileCheck %s --check-prefix=UNCONFIRMED
// UNCONFIRMED: predicted 1 pairs of statements that may race, and confirmed 0
// RUN: %explore 10 --strategy racefuzzer --ignore-races -- %t hidden_by_a_lock | FileCheck %s --check-prefix=CONFIRMED
// CONFIRMED: predicted 1 pairs of statements that may race, and confirmed 1
// RUN: %exits 66 %explore 30 --strategy racefuzzer --ignore-races -- %t harmful_race 2>&1 \
// RUN:   | FileCheck %s -DKIND='assertion failure'

// SKI wastes no change point on private work. Snowboard takes the overlaps
// between threads as hints.
// RUN: %exits 66 %explore 60 --no-shrink --strategy ski --depth 2 -- %t private_work 2>&1 | FileCheck %s -DKIND='assertion failure'
// RUN: %exits 66 %explore 60 --no-shrink --strategy snowboard -- %t private_work 2>&1 | FileCheck %s -DKIND='assertion failure'
// RUN: %explore 60 --strategy pct --depth 2 -- %t private_work

// The default finds bugs among a hundred threads at once, where PCT does not.
// RUN: %rwcc -O1 %S/../benchmark/programs/explore/Inputs/order_among_many.c -o %t.order
// RUN: %exits 66 %explore 10 --no-shrink -- %t.order 100
// RUN: %rwcc -O1 %S/../benchmark/programs/explore/Inputs/two_stages_among_many.c -o %t.stages
// RUN: %exits 66 %explore 28 --no-shrink -- %t.stages 100
// RUN: %explore 28 --strategy pct -- %t.stages 100

// A signal can arrive between two plain accesses, unless it is blocked.
// RUN: %exits 66 %explore 50 --strategy ski --signal USR1 -- %t torn 2>&1 | FileCheck %s -DKIND='assertion failure'
// RUN: %exits 66 %replay -- %t torn 2>&1 | FileCheck %s --check-prefix=SIGNAL
// SIGNAL: signal arrives
// RUN: %explore 200 --signal USR1 -- %t torn_while_blocked | FileCheck %s --check-prefix=SAFE
// SAFE: explore: verified
// RUN: %explore 9 --signal USR2 -- %t torn | FileCheck %s --check-prefix=UNUSED
// UNUSED: explore: the signal was never delivered

// CHECK: SUMMARY: RaceWindow: [[KIND]]
#include "scenarios.h"

#include <signal.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static volatile int value, other;
static int is_ready;
static atomic_int total;
static _Thread_local atomic_int own;

static void work(int steps) {
  while (steps--)
    own++;
}

static void pass_the_lock(void) {
  pthread_mutex_lock(&mutex);
  pthread_mutex_unlock(&mutex);
}

static void write_early(long me) {
  value = 1;
  pass_the_lock();
}

static void read_late(long me) {
  work(60);
  pass_the_lock();
  other = value;
}

SCENARIO(hidden_by_a_lock) { TOGETHER(write_early, read_late); }

SCENARIO(harmful_race) {
  TOGETHER(write_early, read_late);
  assert(other == 1);
}

static void publish(long me) {
  value = 1;
  pthread_mutex_lock(&mutex);
  is_ready = 1;
  pthread_mutex_unlock(&mutex);
}

static void consume(long me) {
  pthread_mutex_lock(&mutex);
  const int may_read = is_ready;
  pthread_mutex_unlock(&mutex);
  if (may_read)
    other = value;
}

SCENARIO(handed_over) { TOGETHER(publish, consume); }

static void update_amid_work(long me) {
  work(1000);
  total = total + 1;
  work(1000);
}

SCENARIO(private_work) {
  COPIES(2, update_amid_work);
  assert(total == 2);
}

static void compare(int signal) { assert(value == other); }

static void advance(int how) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGUSR1);
  signal(SIGUSR1, compare);
  for (int i = 1; i <= 2; i++) {
    sigprocmask(how, &set, NULL);
    value = i;
    other = i;
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    total++;
  }
}

SCENARIO(torn) { advance(SIG_UNBLOCK); }
SCENARIO(torn_while_blocked) { advance(SIG_BLOCK); }

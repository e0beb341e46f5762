// A livelock is a fair cycle, shown as a prefix and the steps that repeat. A
// loop that merely takes long is not one.
// RUN: %rwcc -g -O1 %s -o %t
// RUN: %exits 66 %explore 3000 --strategy exhaustive -- %t retry 2>&1 | FileCheck %s
// RUN: %exits 66 %replay -- %t retry 2>&1 | FileCheck %s
// RUN: %exits 66 %explore 3000 -- %t starved_by_timeouts 2>&1 | FileCheck %s
// RUN: %exits 66 %explore 3000 --strategy exhaustive -- %t starved_at_a_spin_lock 2>&1 | FileCheck %s
// RUN: %exits 66 %explore 10 --strategy pct -- %t waits_in_vain 2>&1 | FileCheck %s
// RUN: %exits 66 %explore 10 --strategy random -- %t waits_in_vain_on_plain 2>&1 | FileCheck %s
// CHECK: keeps running, and neither ends nor makes progress
// CHECK: SUMMARY: RaceWindow: livelock
// CHECK: == the cycle starts
// CHECK: == back to the start of the cycle ==

// RUN: %explore 200 -- %t gives_up_in_time | FileCheck %s --check-prefix=CLEAN
// RUN: %explore 30 -- %t gives_up_by_count | FileCheck %s --check-prefix=CLEAN
// RUN: %explore 500 -- %t polls_under_a_lock | FileCheck %s --check-prefix=CLEAN
// CLEAN: explore: {{no failure in|verified, all}}
#include "scenarios.h"

#include <racewindow.h>
#include <sched.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t forks[2];
static atomic_int flag;
static volatile int plain_flag;

static void try_and_retry(long seat) {
  for (;;) {
    pthread_mutex_lock(&forks[seat]);
    if (pthread_mutex_trylock(&forks[1 - seat]) == 0)
      break;
    pthread_mutex_unlock(&forks[seat]);
  }
  pthread_mutex_unlock(&forks[0]);
  pthread_mutex_unlock(&forks[1]);
}

SCENARIO(retry) { COPIES(2, try_and_retry); }

static void impatient_guest(long me) {
  struct timespec end;
  do {
    clock_gettime(CLOCK_REALTIME, &end);
    end.tv_sec++;
  } while (pthread_mutex_timedlock(forks, &end));
  flag = 1;
  pthread_mutex_unlock(forks);
}

static void slow_eater(long me) {
  while (!flag) {
    pthread_mutex_lock(forks);
    racewindow_progress();
    sleep(3);
    pthread_mutex_unlock(forks);
  }
}

SCENARIO(starved_by_timeouts) { TOGETHER(impatient_guest, slow_eater); }

static void test_and_set(long me) {
  for (;;) {
    while (atomic_exchange(&flag, 1)) {
    }
    racewindow_progress();
    flag = 0;
  }
}

SCENARIO(starved_at_a_spin_lock) { COPIES(2, test_and_set); }

static void spin(long me) {
  while (!flag)
    sched_yield();
}

static void spin_plainly(long me) {
  while (!plain_flag) {
  }
}

SCENARIO(waits_in_vain) { COPIES(2, spin); }
SCENARIO(waits_in_vain_on_plain) { COPIES(1, spin_plainly); }

static void wait_a_minute(long me) {
  for (const time_t end = time(NULL) + 60; !flag && time(NULL) < end;)
    sleep(1);
}

SCENARIO(gives_up_in_time) { COPIES(1, wait_a_minute); }

static void try_often(long me) {
  for (int i = 0; i < 30000 && !flag; i++) {
  }
}

SCENARIO(gives_up_by_count) { COPIES(1, try_often); }

static void poll_or_set(long me) {
  for (int is_set = 0; !is_set;) {
    pthread_mutex_lock(forks);
    is_set = plain_flag |= me;
    pthread_mutex_unlock(forks);
  }
}

SCENARIO(polls_under_a_lock) { COPIES(2, poll_or_set); }

// Time is virtual: these would take days.
// RUN: %rwcc -g -O1 %s -o %t
// RUN: %explore 30 -- %t sleeps | FileCheck %s
// RUN: %explore 30 -- %t timeouts | FileCheck %s
// RUN: %explore 30 -- %t spin_beside_a_sleeper | FileCheck %s
// RUN: %explore 5 --strategy random -- %t busy_beside_a_sleeper | FileCheck %s
// RUN: %explore 4 --jobs 2 --strategy pct -- %t long_run | FileCheck %s --implicit-check-not=cut
// RUN: %explore 10 -- %t poll_the_clock | FileCheck %s
// RUN: %explore 10 -- %t alarm_ends_a_pause | FileCheck %s
// CHECK: explore: {{no failure in|verified, all}}

// A timeout may fire while others can run.
// RUN: %exits 66 %explore 200 -- %t impatient 2>&1 | FileCheck %s --check-prefix=EARLY
// EARLY: take 'semaphore' (times out)
// RUN: %explore 200 --no-early-timeouts -- %t impatient | FileCheck %s
#define _GNU_SOURCE
#include "scenarios.h"

#include <errno.h>
#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

enum { DAY = 24 * 3600 };
sem_t semaphore;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static atomic_int stop, work;

static struct timespec in_a_day(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  time.tv_sec += DAY;
  return time;
}

static void sleep_four_days(long me) {
  const time_t start = time(NULL);
  const struct timespec day = {DAY, 0}, end = in_a_day(CLOCK_MONOTONIC);
  assert(!clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL));
  assert(!sleep(DAY) && !nanosleep(&day, NULL) && !poll(NULL, 0, DAY * 1000));
  struct timeval now;
  gettimeofday(&now, NULL);
  assert(now.tv_sec - start >= 4 * DAY);
}

SCENARIO(sleeps) { COPIES(2, sleep_four_days); }

static void time_out(long me) {
  struct timespec end = in_a_day(CLOCK_REALTIME);
  assert(pthread_mutex_timedlock(&mutex, &end) == ETIMEDOUT &&
         time(NULL) >= end.tv_sec);
  end = in_a_day(CLOCK_MONOTONIC);
  assert(sem_clockwait(&semaphore, CLOCK_MONOTONIC, &end) == -1 &&
         errno == ETIMEDOUT);

  pthread_mutex_t own = PTHREAD_MUTEX_INITIALIZER;
  pthread_condattr_t monotonic;
  pthread_cond_t condition;
  pthread_condattr_init(&monotonic);
  pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
  pthread_cond_init(&condition, &monotonic);
  pthread_mutex_lock(&own);
  end = in_a_day(CLOCK_MONOTONIC);
  while (pthread_cond_timedwait(&condition, &own, &end) != ETIMEDOUT) {
  }
  assert(in_a_day(CLOCK_MONOTONIC).tv_sec >= end.tv_sec + DAY);
  end.tv_nsec = -1;
  assert(pthread_cond_timedwait(&condition, &own, &end) == EINVAL);
  pthread_mutex_unlock(&own);
}

SCENARIO(timeouts) {
  sem_init(&semaphore, 0, 0);
  pthread_mutex_lock(&mutex);
  COPIES(1, time_out);
  pthread_mutex_unlock(&mutex);
}

static void stop_after_a_day(long me) { sleep(DAY), stop = 1; }
static void stop_after_a_second(long me) { sleep(1), stop = 1; }

static void spin(long me) {
  while (!stop) {
  }
}

static void keep_busy(long me) {
  while (!stop)
    work++;
}

SCENARIO(spin_beside_a_sleeper) { TOGETHER(spin, stop_after_a_day); }
SCENARIO(busy_beside_a_sleeper) { TOGETHER(keep_busy, stop_after_a_second); }

static void work_long(long me) {
  for (int i = 0; i < 20000; i++)
    work++;
}

SCENARIO(long_run) { COPIES(2, work_long); }

static void watch_the_clock(long me) {
  for (const time_t end = time(NULL) + 2; time(NULL) < end;)
    sched_yield();
}

SCENARIO(poll_the_clock) { COPIES(1, watch_the_clock); }

static void ring(int signal) { stop = 1; }

SCENARIO(alarm_ends_a_pause) {
  signal(SIGALRM, ring);
  alarm(DAY);
  assert(pause() == -1 && errno == EINTR && stop);
}

static void post(long me) { sem_post(&semaphore); }

static void expect_a_post(long me) {
  const struct timespec end = in_a_day(CLOCK_REALTIME);
  assert(sem_timedwait(&semaphore, &end) == 0);
}

SCENARIO(impatient) {
  sem_init(&semaphore, 0, 0);
  TOGETHER(post, expect_a_post);
}

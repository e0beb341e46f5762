// Thirty tests of one small service, which all pass alone and in nearly every
// pair. Only `renames` and `greets` harm each other: a rename is two critical
// sections, and a greeting in between finds no name.
//
//     racewindow-cc -g suite.c -o suite
//     racewindow explore --strategy snowboard -- ./suite
//
// Snowboard finds that pair, where random pairs do not.
// RUN: %rwcc -g -O1 %s -o %t && %t
// DEFINE: %{explore} = %racewindow explore --out %t.schedule --schedules
// RUN: %exits 66 %{explore} 60 --strategy snowboard -- %t 2>&1 | FileCheck %s
// RUN: %{explore} 600 --strategy random -- %t
// CHECK: thread 1 runs test 'renames' and thread 2 runs test 'greets'
#include <assert.h>
#include <pthread.h>
#include <racewindow.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const char *name = "first";
static int requests, hits[28];

static void serve(void) {
  for (int i = 0; i < 5; i++) {
    pthread_mutex_lock(&lock);
    requests++;
    pthread_mutex_unlock(&lock);
  }
}

static void set_name(const char *given) {
  pthread_mutex_lock(&lock);
  name = given;
  pthread_mutex_unlock(&lock);
}

static void renames(void) {
  serve();
  set_name(NULL);
  set_name("second");
}

static void greets(void) {
  pthread_mutex_lock(&lock);
  assert(name);
  pthread_mutex_unlock(&lock);
  serve();
}

// clang-format off
#define PAGES(X) \
  X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) \
  X(14) X(15) X(16) X(17) X(18) X(19) X(20) X(21) X(22) X(23) X(24) X(25) X(26) X(27)
#define DEFINE(n) static void visits_##n(void) { serve(); assert(++hits[n] == 1); }
#define LIST(n) {"visits_" #n, visits_##n},

PAGES(DEFINE)

static const struct racewindow_test tests[] = {
    PAGES(LIST) {"renames", renames}, {"greets", greets}};
// clang-format on

int main(void) { racewindow_run_tests(tests, sizeof tests / sizeof *tests); }

/* A program of several scenarios, of which its first argument names one. */
#ifndef RACEWINDOW_TEST_SCENARIOS_H
#define RACEWINDOW_TEST_SCENARIOS_H

#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int scenario_size;

/* Defines a function that runs if it is the one named. */
#define SCENARIO(name)                                                         \
  static void scenario_##name(void);                                           \
  __attribute__((constructor)) static void find_##name(int count,              \
                                                       char **words) {         \
    if (count > 1 && strcmp(words[1], #name) == 0)                             \
      scenario = scenario_##name;                                              \
  }                                                                            \
  static void scenario_##name(void)

static void (*scenario)(void);

/* Runs each function on a thread of its own, and joins them all. */
#define TOGETHER(...)                                                          \
  run_together((void (*[])(long)){__VA_ARGS__},                                \
               sizeof((void (*[])(long)){__VA_ARGS__}) / sizeof(void *), 1)

/* Runs a function on several threads, each with its number. */
#define COPIES(count, body) run_together((void (*[])(long)){body}, count, 0)

static inline pthread_t spawn(void (*body)(long), long number) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, (void *(*)(void *))(void (*)(void))body,
                     (void *)number))
    abort();
  return thread;
}

static inline void run_together(void (**bodies)(long), long count,
                                long stride) {
  pthread_t threads[128];
  for (long i = 0; i < count; i++)
    threads[i] = spawn(bodies[i * stride], i);
  for (long i = 0; i < count; i++)
    pthread_join(threads[i], NULL);
}

/* The second argument, if any, is scenario_size. */
int main(int count, char **words) {
  if (!scenario) {
    fputs("no such scenario\n", stderr);
    abort();
  }
  scenario_size = count > 2 ? atoi(words[2]) : 0;
  scenario();
  return 0;
}

#endif

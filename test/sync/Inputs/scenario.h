// Several scenarios in one program. An argument names the one to run; without
// one, each QUIET scenario runs in a process of its own, and must exit with 0.
#ifndef RACEWINDOW_TEST_SCENARIO_H
#define RACEWINDOW_TEST_SCENARIO_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

// NOLINTBEGIN(modernize-use-nullptr, misc-definitions-in-headers): it is C.
#include "turns.h"

#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static struct {
  const char *Name;
  void (*Run)(void);
  int IsQuiet;
} Scenarios[64];
static int ScenarioCount;

#define DEFINE_SCENARIO(Function, Quiet)                                       \
  __attribute__((noinline)) static void Function(void);                        \
  __attribute__((constructor)) static void add_##Function(void) {              \
    Scenarios[ScenarioCount].Name = #Function;                                 \
    Scenarios[ScenarioCount].Run = Function;                                   \
    Scenarios[ScenarioCount++].IsQuiet = Quiet;                                \
  }                                                                            \
  static void Function(void)
#define QUIET(Function) DEFINE_SCENARIO(Function, 1)
#define SCENARIO(Function) DEFINE_SCENARIO(Function, 0)

static inline pthread_t spawn(void *(*Routine)(void *), void *Argument) {
  pthread_t Thread;
  assert(!pthread_create(&Thread, NULL, Routine, Argument));
  return Thread;
}

static inline void join(pthread_t Thread) {
  assert(!pthread_join(Thread, NULL));
}

static inline int statusOf(pid_t Child) {
  int Status;
  while (waitpid(Child, &Status, 0) != Child)
    assert(errno == EINTR);
  return WIFEXITED(Status) ? WEXITSTATUS(Status) : -WTERMSIG(Status);
}

int main(int WordCount, char **Words) {
  int Ran = 0;
  for (int I = 0; I < ScenarioCount; ++I) {
    if (WordCount > 1 ? strcmp(Words[1], Scenarios[I].Name) != 0
                      : !Scenarios[I].IsQuiet)
      continue;
    const pid_t Child = WordCount > 1 ? 0 : fork();
    if (!Child) {
      Scenarios[I].Run();
      return 0;
    }
    const int Status = statusOf(Child);
    if (Status) {
      fprintf(stderr, "%s ended with %d\n", Scenarios[I].Name, Status);
      return 1;
    }
    ++Ran;
  }
  return !Ran;
}
// NOLINTEND(modernize-use-nullptr, misc-definitions-in-headers)

#endif

// Every way out gives the status 66 after a finding and the program's own
// without one, once its handlers have run and its output is flushed.
// RUN: %rwcc %s -o %t
// RUN: %exits 66 %t return race | FileCheck %s
// RUN: %exits 66 %t exit race | FileCheck %s
// RUN: %exits 66 %t pthread_exit race | FileCheck %s
// RUN: %exits 66 %t return late | FileCheck %s
// RUN: %exits 66 %t quick_exit race | FileCheck %s --check-prefix=QUICK
// RUN: %exits 66 %t _exit race
// RUN: %exits 66 %t _Exit race
// RUN: %exits 3 %t return clean | FileCheck %s
// RUN: %exits 3 %t quick_exit clean | FileCheck %s --check-prefix=QUICK
// RUN: %exits 3 %t _exit clean
// RUN: %exits 0 %t execl race | FileCheck %s --check-prefix=EXEC
// CHECK: handler 1
// CHECK-NEXT: destructor
// QUICK: handler 1
// EXEC: one two
#include "turns.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int Shared, Prepared, RacesLate;

void handler(void) { printf("handler %d\n", Prepared); }
void quickHandler(void) { handler(), fflush(stdout); }

__attribute__((destructor)) void destructor(void) {
  puts("destructor");
  if (RacesLate)
    Shared = 3;
}

// Registering a handler orders what came before it, and nothing later.
void *work(void *Unused) {
  Prepared = 1;
  atexit(handler);
  at_quick_exit(quickHandler);
  Shared = 1;
  pass_turn();
  return Unused;
}

int main(int Count, char **Arguments) {
  const char *Way = Arguments[1];
  pthread_t Other;
  pthread_create(&Other, NULL, work, NULL);
  pthread_detach(Other);
  await_turn(1);
  RacesLate = !strcmp(Arguments[2], "late");
  if (!strcmp(Arguments[2], "race"))
    Shared = 2;
  if (!strcmp(Way, "exit"))
    exit(3);
  if (!strcmp(Way, "quick_exit"))
    quick_exit(3);
  if (!strcmp(Way, "_exit"))
    _exit(3);
  if (!strcmp(Way, "_Exit"))
    _Exit(3);
  if (!strcmp(Way, "pthread_exit"))
    pthread_exit(NULL);
  if (!strcmp(Way, "execl"))
    execlp("echo", "echo", "one", "two", NULL);
  return 3;
}

// The run that prints catches crashes, and the program cannot tell.
// RUN: %rwcc -g -O1 -w %s -o %t
// RUN: %exits 66 %explore 50 -- %t 2>&1 | FileCheck %s
// RUN: %exits 66 %replay -- %t 2>&1 | FileCheck %s
#define _GNU_SOURCE
#include <assert.h>
#include <pthread.h>
#include <signal.h>

static void ignore(int signal) {}

static void *inspect(void *nowhere) {
  struct sigaction old;
  stack_t stack;
  assert(sigaction(SIGBUS, NULL, &old) == 0 && old.sa_handler == SIG_DFL);
  assert(!(old.sa_flags & (SA_SIGINFO | SA_ONSTACK)));
  assert(sigaltstack(NULL, &stack) == 0 && stack.ss_flags == SS_DISABLE);
  assert(sigset(SIGPIPE, SIG_IGN) == SIG_DFL);
  assert(signal(SIGSEGV, ignore) == SIG_DFL);
  assert(signal(SIGSEGV, SIG_DFL) == ignore);
  assert(signal(SIGSEGV, SIG_DFL) == SIG_DFL);
  // CHECK: SUMMARY: RaceWindow: crash {{.*}}crash-handler.c:[[@LINE+1]]
  return *(void *volatile *)nowhere;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, inspect, NULL);
  pthread_join(thread, NULL);
}

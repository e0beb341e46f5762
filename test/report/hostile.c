// Reports come out of awkward places, and the symbolizer stays out of sight.
// RUN: rm -rf %t && mkdir "%t" && cd %t
// RUN: %rwcc -g -O1 -shared -fPIC -DLIBRARY %s -o "my \"plugin.so"
// RUN: %rwcc -g -O1 %s -o program
// DEFINE: %{check} = 2>&1 | FileCheck %s --check-prefix
// RUN: %exits 66 ./program small-stack %{check}=CHECK
// RUN: %exits 66 ./program signal-stack %{check}=CHECK
// RUN: %exits 66 ./program held-locks %{check}=CHECK
// RUN: %exits 66 ./program children %{check}=CHECK
// RUN: %exits 66 ./program descriptors %{check}es=CHECK,LATER
// RUN: %exits 66 ./program fork %{check}es=CHECK,LATER
// RUN: %exits 66 ./program unloaded %{check}=UNLOADED
// CHECK: SUMMARY: RaceWindow: data race {{.*}}hostile.c:{{[0-9]+}} in touch{{$}}
// LATER: SUMMARY: RaceWindow: data race {{.*}}hostile.c:{{[0-9]+}} in touch_later
// UNLOADED: #0 store_from_library {{.*}}hostile.c:
// CHECK: survived

// The symbolizer gets none of the variables that would send it to the network
// or load the runtime into it, and is gone when the program is.
// RUN: printf '#!/bin/sh\nenv > environment; echo $$ > pid; exec llvm-symbolizer "$@"' > spy
// RUN: chmod +x spy && which llvm-symbolizer | xargs -I{} sed -i 's|llvm-symbolizer|{}|' spy
// RUN: env DEBUGINFOD_URLS=unused LD_PRELOAD= TSAN_OPTIONS=external_symbolizer_path=./spy \
// RUN:   %exits 66 ./program children %{check}=CHECK
// RUN: not grep -E "DEBUGINFOD|LD_PRELOAD" environment
// RUN: sh -c 'test -s pid && test ! -e /proc/$(cat pid)'
#ifdef LIBRARY
void store_from_library(int *To) { *To = 1; }
#else
#define _GNU_SOURCE
#include "Inputs/race.h"

#include <assert.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int Shared, Later;
static volatile sig_atomic_t Disturbed;

static void touch(void) { Shared = 1; }
static void touch_later(void) { Later = 1; }
static void disturb(int Signal) { Disturbed = 1; }
static void disturb_at_fork(void) { Disturbed = 1; }

static void *touch_second(void *Unused) {
  await_turn(1);
  touch();
  return Unused;
}

static void small_stack(void) {
  pthread_attr_t Small;
  pthread_attr_init(&Small);
  assert(pthread_attr_setstacksize(&Small, 16384) == 0);
  pthread_t Thread;
  assert(pthread_create(&Thread, &Small, touch_second, 0) == 0);
  run_first(touch);
  pthread_join(Thread, 0);
}

static void touch_in_handler(int Signal) { touch(); }
static void raise_signal(void) { raise(SIGUSR1); }

static void signal_stack(void) {
  static char Stack[32768];
  sigaltstack(&(stack_t){.ss_sp = Stack, .ss_size = sizeof Stack}, 0);
  struct sigaction Action = {.sa_handler = touch_in_handler,
                             .sa_flags = SA_ONSTACK};
  sigaction(SIGUSR1, &Action, 0);
  race(touch, raise_signal);
}

static int touch_and_hold(struct dl_phdr_info *Info, size_t Size, void *Data) {
  flockfile(stderr);
  run_first(touch);
  await_turn(2);
  funlockfile(stderr);
  return 1;
}

static void *hold_loader_lock(void *Unused) {
  dl_iterate_phdr(touch_and_hold, 0);
  return Unused;
}

static void held_locks(void) {
  pthread_t Thread;
  pthread_create(&Thread, 0, hold_loader_lock, 0);
  touch_second(0);
  pass_turn();
  pthread_join(Thread, 0);
}

static void touch_keeping_errno(void) {
  *(volatile int *)&errno = EDOM;
  touch();
  assert(*(volatile int *)&errno == EDOM);
}

static void children(void) {
  signal(SIGCHLD, disturb);
  pthread_atfork(disturb_at_fork, 0, 0);
  int Pipe[2];
  assert(pipe(Pipe) == 0);
  race(touch, touch_keeping_errno);
  assert(wait(0) == -1 && errno == ECHILD && !Disturbed);

  // Nobody else holds the pipe open, and the next descriptor is still free.
  assert(dup(Pipe[0]) == Pipe[1] + 1);
  close(Pipe[1]);
  close(Pipe[1] + 1);
  char Byte;
  assert(read(Pipe[0], &Byte, 1) == 0);
}

static void descriptors(void) {
  signal(SIGCHLD, disturb);
  race(touch, touch);
  const int File = open("bystander", O_RDWR | O_CREAT | O_TRUNC, 0600);
  for (int Number = File + 1; Number < 1024; ++Number)
    dup2(File, Number);
  for (int Number = File + 1; Number < File + 10; ++Number)
    close(Number);
  race(touch_later, touch_later);
  assert(lseek(File, 0, SEEK_END) == 0 && !Disturbed);
  for (int Number = File + 10; Number < 1024; ++Number)
    assert(close(Number) == 0);
}

static int status_of_child(int Races) {
  if (fork() == 0) {
    if (Races)
      race(touch_later, touch_later);
    _exit(0);
  }
  int Status;
  wait(&Status);
  return WEXITSTATUS(Status);
}

static void forks(void) {
  race(touch, touch);
  assert(status_of_child(0) == 0);
  assert(status_of_child(1) == 66);
}

static void touch_through_library(void) {
  void *Library = dlopen("./my \"plugin.so", RTLD_NOW);
  assert(chdir("/") == 0);
  ((void (*)(int *))dlsym(Library, "store_from_library"))(&Shared);
  dlclose(Library);
}

static void unloaded(void) { race(touch_through_library, touch); }

int main(int Count, char **Arguments) {
  static const struct {
    const char *Name;
    void (*Run)(void);
  } Scenarios[] = {{"small-stack", small_stack}, {"signal-stack", signal_stack},
                   {"held-locks", held_locks},   {"children", children},
                   {"descriptors", descriptors}, {"fork", forks},
                   {"unloaded", unloaded}};
  for (size_t I = 0; I < sizeof Scenarios / sizeof *Scenarios; ++I)
    if (strcmp(Arguments[1], Scenarios[I].Name) == 0)
      Scenarios[I].Run();
  fputs("survived\n", stderr);
}
#endif

// What the scheduler cannot handle gets a message that names the cause, and
// never a hang or a false deadlock.
// RUN: %clang %s -o %t.native && %rwcc -g %s -o %t
// RUN: %exits 2 %explore 9 -- %t.native nothing 2>&1 | FileCheck %s -DERROR='is not instrumented'
// RUN: %clang -c %s -o %t.o && %rwcc %t.o -o %t.linked
// RUN: %exits 2 %explore 9 -- %t.linked nothing 2>&1 | FileCheck %s -DERROR='is not instrumented'
// RUN: %exits 2 %racewindow explore --time 1 -- %t.native for_ever 2>&1 | FileCheck %s -DERROR='is not instrumented'
// RUN: %exits 2 %racewindow explore --time 1 -- %t raw_read 2>&1 \
// RUN:   | FileCheck %s -DERROR='thread 1 blocks in the system call read'
// RUN: %exits 2 %explore 9 -- %t shared_semaphore 2>&1 | FileCheck %s -DERROR='outside the program'
// RUN: %exits 2 %explore 9 -- %t timer_thread 2>&1 | FileCheck %s -DERROR='libc started a thread'
// RUN: %exits 2 %explore 9 -- %t execs 2>&1 | FileCheck %s -DERROR='calls exec'
// RUN: env RACEWINDOW_OPTIONS=colour=1 %exits 2 %explore 9 -- %t nothing 2>&1 | FileCheck %s -DERROR=colour

// RUN: %exits 2 %explore 9 2>&1 | FileCheck %s -DERROR='no program given'
// RUN: %exits 2 %explore 9 %t nothing 2>&1 | FileCheck %s -DERROR="name it after '--'"
// RUN: %exits 2 %explore 9 -- %t.missing 2>&1 | FileCheck %s -DERROR='No such file'
// RUN: %exits 2 %explore 9 -- %s 2>&1 | FileCheck %s -DERROR='is not executable'
// RUN: %exits 2 %explore 0 -- %t 2>&1 | FileCheck %s -DERROR='--schedules must be at least 1'
// RUN: %exits 2 %explore 9 --time -1 -- %t 2>&1 | FileCheck %s -DERROR='--time must be'
// RUN: %exits 2 %explore 9 --strategy best -- %t 2>&1 | FileCheck %s -DERROR="unknown strategy 'best'"
// RUN: %exits 2 %explore 9 --shard 3/2 -- %t 2>&1 | FileCheck %s -DERROR="'3/2' is not I/N"
// RUN: %exits 2 %explore 9 --signal SIGFOO -- %t 2>&1 | FileCheck %s -DERROR="unknown signal 'SIGFOO'"
// RUN: %exits 2 %explore 9 --signal kill -- %t 2>&1 | FileCheck %s -DERROR='cannot have a handler'
// RUN: %exits 2 %racewindow explore --out %t.missing/file -- %t 2>&1 | FileCheck %s -DERROR='--out: cannot write'
// CHECK: error: {{.*}}[[ERROR]]
#include "scenarios.h"

#include <semaphore.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static int ends[2];
static sem_t *semaphore;

SCENARIO(nothing) {}
SCENARIO(for_ever) { pause(); }

static void read_behind_libc(long me) {
  long result = SYS_read;
  __asm__ volatile("syscall"
                   : "+a"(result)
                   : "D"(ends[0]), "S"(&me), "d"(1)
                   : "rcx", "r11", "memory");
}

static void write_byte(long me) { assert(write(ends[1], "", 1) == 1); }

SCENARIO(raw_read) {
  assert(pipe(ends) == 0);
  TOGETHER(read_behind_libc, write_byte);
}

static void make_semaphore(int sharing) {
  semaphore = mmap(NULL, sizeof(sem_t), PROT_READ | PROT_WRITE,
                   sharing | MAP_ANONYMOUS, -1, 0);
  sem_init(semaphore, 1, 0);
}

SCENARIO(shared_semaphore) {
  make_semaphore(MAP_SHARED);
  sem_wait(semaphore);
}

static void post(union sigval unused) { sem_post(semaphore); }

SCENARIO(timer_thread) {
  struct sigevent event = {.sigev_notify = SIGEV_THREAD,
                           .sigev_notify_function = post};
  const struct itimerspec at_once = {.it_value = {0, 1}};
  timer_t timer;
  make_semaphore(MAP_PRIVATE);
  timer_create(CLOCK_MONOTONIC, &event, &timer);
  timer_settime(timer, 0, &at_once, NULL);
  sem_wait(semaphore);
}

SCENARIO(execs) { execl("/bin/true", "true", (char *)NULL); }

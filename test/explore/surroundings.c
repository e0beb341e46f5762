// The verdict does not depend on what the process does to its descriptors,
// children and memory, or on what it inherits.
// RUN: %rwcc -g -O1 %s -o %t
// RUN: %exits 66 %explore 100 -- %t closes_all_then_crashes 2>&1 | FileCheck %s --check-prefix=CRASH
// CRASH: SUMMARY: RaceWindow: crash
// RUN: %exits 66 %explore 100 -- %t fills_output_then_crashes 2>&1 | FileCheck %s --check-prefix=CRASH
// RUN: sh -c '"$@" <&-' - %explore 100 -- %t plain | FileCheck %s
// RUN: sh -c 'ulimit -n 64 && "$@"' - %explore 100 -- %t plain | FileCheck %s
// RUN: %explore 100 --strategy exhaustive -- %t protects | FileCheck %s
// RUN: %explore 100 --strategy exhaustive -- %t detaches | FileCheck %s
// CHECK: explore: verified

// RUN: %explore 20 --strategy random -- %t leaves_orphans \
// RUN:   | FileCheck %s --check-prefix=PASSES --implicit-check-not=repeat
// PASSES: explore: no failure in 20 schedules

// RUN: rm -rf %t.d && mkdir %t.d && cd %t.d
// RUN: %exits 2 %explore 9 -- %t interrupts_second_run 2>&1 | FileCheck %s --check-prefix=STOPPED
// STOPPED: error: interrupted before the failure (assertion failure) was confirmed
#define _GNU_SOURCE
#include "scenarios.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static atomic_int busy;
static int *volatile nowhere;

static void flicker(long me) { busy = 1, busy = 0; }

static void crash_in_the_gap(long me) {
  if (busy)
    *nowhere = 1;
}

SCENARIO(plain) { COPIES(2, flicker); }

SCENARIO(closes_all_then_crashes) {
  closefrom(3);
  TOGETHER(flicker, crash_in_the_gap);
}

// The search sends this to /dev/null, and the replay to a pipe.
SCENARIO(fills_output_then_crashes) {
  static char lines[1 << 20];
  memset(lines, '\n', sizeof lines);
  COPIES(1, flicker);
  assert(write(STDOUT_FILENO, lines, sizeof lines) == sizeof lines);
  close(STDOUT_FILENO);
  *nowhere = 1;
}

static void write_then_protect(long me) {
  volatile char *page =
      mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  *page = 1;
  mprotect((void *)page, 1, PROT_NONE);
  busy++;
}

static void write_then_detach(long me) {
  const int segment = shmget(IPC_PRIVATE, 1, 0600);
  volatile char *page = shmat(segment, NULL, 0);
  shmctl(segment, IPC_RMID, NULL);
  *page = 1;
  shmdt((void *)page);
  busy++;
}

SCENARIO(protects) { COPIES(2, write_then_protect); }
SCENARIO(detaches) { COPIES(2, write_then_detach); }

static int count_children(pid_t parent) {
  char path[64];
  int count = 0;
  sprintf(path, "/proc/%d/task/%d/children", parent, parent);
  FILE *list = fopen(path, "r");
  for (int child; fscanf(list, "%d", &child) == 1;)
    count++;
  fclose(list);
  return count;
}

static pid_t explorer;

// The explorer has the fork server, and perhaps the last run's orphan.
static void leave_orphan(long me) {
  siginfo_t ending;
  assert(count_children(explorer) <= 2);
  const pid_t child = fork();
  if (!child)
    _exit(0);
  waitid(P_PID, child, &ending, WEXITED | WNOWAIT);
}

SCENARIO(leaves_orphans) {
  explorer = getppid();
  COPIES(1, leave_orphan);
}

SCENARIO(interrupts_second_run) {
  assert(mkdir("mark", 0700) != 0);
  kill(getppid(), SIGINT);
  pause();
}

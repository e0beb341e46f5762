// Set-up is paid once where copies of the process are independent, and each
// schedule gets a new process where they are not.
// RUN: %rwcc -g -O1 %s -o %t && rm -rf %t.d && mkdir %t.d && cd %t.d
// RUN: %explore 20 --strategy random -- %t counts_set_ups && count 1 < set-ups && rm set-ups
// RUN: %explore 20 --strategy random --fresh -- %t counts_set_ups && count 20 < set-ups
// RUN: %explore 20 --strategy random -- %t open_file | FileCheck %s --implicit-check-not=repeat
// RUN: printf ab > input
// RUN: %explore 20 --strategy random -- %t reads_input < input | FileCheck %s --implicit-check-not=repeat
// RUN: %explore 20 --strategy random -- %t own_folder | FileCheck %s --check-prefixes=FRESH,CHECK
// FRESH: each later schedule had a process of its own
// CHECK: explore: no failure in 20 schedules

// RUN: %exits 2 %explore 20 --fresh -- %t fails_once 2>&1 | FileCheck %s --check-prefix=ONCE
// ONCE: error: schedule 1 failed (assertion failure) but does not fail again
#include "scenarios.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static int file;

static void idle(long me) {}

SCENARIO(counts_set_ups) {
  FILE *log = fopen("set-ups", "a");
  fputs("one more\n", log);
  fclose(log);
  COPIES(2, idle);
}

static void append(long me) { assert(write(file, "x", 1) == 1); }

SCENARIO(open_file) {
  file = open("data", O_WRONLY | O_CREAT | O_TRUNC, 0600);
  COPIES(2, append);
  assert(lseek(file, 0, SEEK_CUR) == 2);
}

static void read_one(long me) { assert(read(STDIN_FILENO, &me, 1) == 1); }

SCENARIO(reads_input) { COPIES(2, read_one); }

SCENARIO(own_folder) {
  mkdir("folder", 0700);
  COPIES(2, idle);
  assert(rmdir("folder") == 0);
}

SCENARIO(fails_once) { assert(mkdir("mark", 0700) != 0); }

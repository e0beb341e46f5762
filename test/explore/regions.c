// Regions are checked in a live run too, and order nothing. Without RaceWindow
// the header leaves no trace.
// RUN: %rwcc -g %s -o %t
// RUN: %exits 66 %t together 2>&1 | FileCheck %s
// CHECK: Thread 1 enters region 'printer'
// CHECK: The main thread is inside region 'printer'
// CHECK: SUMMARY: RaceWindow: mutual exclusion violation {{.*}}regions.c:[[#@LINE+21]] in
// RUN: %exits 66 %t in_turn 2>&1 | FileCheck %s --check-prefix=RACE --implicit-check-not=exclusion
// RACE: SUMMARY: RaceWindow: data race
// RUN: %exits 2 %t unbalanced 2>&1 | FileCheck %s --check-prefix=STRAY
// STRAY: no thread is inside region 'printer'

// RUN: %clang -fpass-plugin=%plugin -I%build/include -O2 -g %s -o %t.bare
// RUN: %exits 66 %t.bare together
// RUN: %clang -I%build/include -Wall -Werror -O1 -S %s -o - | FileCheck %s --check-prefix=NOTHING
// NOTHING-NOT: racewindow_
// RUN: %clang -I%build/include %s -o %t.native && %t.native together
#include "scenarios.h"
#include "turns.h"

#include <racewindow.h>

int pages;

static void print(long turn) {
  char name[] = "printer";
  await_turn(turn);
  racewindow_region_enter(name);
  pages++;
  racewindow_region_exit(name);
  pass_turn();
}

SCENARIO(together) {
  racewindow_region_enter("printer");
  COPIES(1, print);
  racewindow_region_exit("printer");
}

SCENARIO(in_turn) { COPIES(2, print); }
SCENARIO(unbalanced) { racewindow_region_exit("printer"); }

// racewindow report merges the json= lines of parallel runs, and a baseline
// keeps matching after lines move.
// RUN: rm -rf %t && mkdir -p %t/old %t/new && cd %t
// RUN: cp %s old/app.c && %rwcc -g -I%S old/app.c -o old/app
// RUN: sed '1i// One more line.' %s > new/app.c && %rwcc -g -I%S new/app.c -o new/app

// Sixteen processes write at once, and every line is whole.
// RUN: seq 16 | env RACEWINDOW_OPTIONS=json=runs/all.json not xargs -P16 -I{} old/app 2> /dev/null
// RUN: %exits 66 %racewindow report runs --out baseline.json | FileCheck %s
// CHECK: data race on 'Stock'
// CHECK-NEXT: Write of 4 bytes at {{.*}} by the main thread, holding no lock
// CHECK-NEXT: restock {{.*}}old/app.c:
// CHECK-NEXT: | Stock = 1;
// CHECK: Seen 16 times, in app;
// CHECK: report: 1 finding{{$}}
// RUN: count 1 < baseline.json

// RUN: env RACEWINDOW_OPTIONS=json=moved.json not ./new/app
// RUN: %racewindow report moved.json --baseline baseline.json | FileCheck %s --check-prefix=MOVED
// MOVED: report: 1 finding: 0 new, 1 in the baseline

// A second race on an identical line of the same function is still new.
// RUN: env RACEWINDOW_OPTIONS=json=copied.json not ./new/app copy
// RUN: %exits 66 %racewindow report copied.json --baseline baseline.json \
// RUN:   | FileCheck %s --check-prefix=COPIED
// COPIED: report: 2 findings: 1 new, 1 in the baseline

// A clean run leaves an empty file.
// RUN: env RACEWINDOW_OPTIONS=json=clean.json ./new/app no race
// RUN: %racewindow report clean.json --baseline baseline.json | FileCheck %s --check-prefix=CLEAN
// CLEAN: report: no findings; 1 baseline finding did not show

// Any bytes in a thread's name come out as valid, inert text.
// RUN: %python -m json.tool --json-lines baseline.json | FileCheck %s --check-prefix=NAME
// NAME: thread 1 \"\"\\\u001b\n\ufffd\u00e9\"
#define _GNU_SOURCE
#include "Inputs/race.h"

int Stock;
static int UsesCopy;

static void restock(void) {
  if (UsesCopy) {
    Stock = 1;
    return;
  }
  Stock = 1;
}

static void restock_under_odd_name(void) {
  pthread_setname_np(pthread_self(), "\"\\\033\n\xff\xc3\xa9");
  restock();
}

int main(int Count, char **Arguments) {
  if (Count > 2)
    return 0;
  for (; UsesCopy < Count; ++UsesCopy)
    race(restock_under_odd_name, restock);
}

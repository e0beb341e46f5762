// Options come from the program, then TSAN_OPTIONS, then RACEWINDOW_OPTIONS.
// RUN: %rwcc %s -o %t

// RUN: env TSAN_OPTIONS=block=16:exitcode=4:history_size=7 \
// RUN:   RACEWINDOW_OPTIONS="exitcode=5 help=1" %t 2>&1 | FileCheck %s
// CHECK: window=9
// CHECK: block=16
// CHECK: exitcode=5
// CHECK: main ran

// RUN: printf '\357\273\277window=11\r\n' > %t.options
// RUN: env RACEWINDOW_OPTIONS="include='%t.options' include_if_exists=none help=1" \
// RUN:   %t 2>&1 | FileCheck %s --check-prefix=INCLUDE
// INCLUDE: window=11

// RUN: echo "include='%t.loop'" > %t.loop
// RUN: env RACEWINDOW_OPTIONS="include='%t.loop'" %exits 2 %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LOOP
// LOOP: include itself?

// RUN: env RACEWINDOW_OPTIONS=history_size=7 %exits 2 %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=KEY --implicit-check-not="main ran"
// KEY: RaceWindow: error: RACEWINDOW_OPTIONS: unknown option 'history_size'

// RUN: env TSAN_OPTIONS=exitcode=many %exits 2 %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=VALUE
// VALUE: error: TSAN_OPTIONS: bad value 'many' for 'exitcode'

// RUN: env RACEWINDOW_OPTIONS="json='%t/findings'" %exits 2 %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=JSON
// JSON: error: json: cannot write to {{.*}}findings': Not a directory

// RUN: env RACEWINDOW_OPTIONS=external_symbolizer_path=./none %exits 2 %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SYMBOLIZER
// SYMBOLIZER: error: external_symbolizer_path: './none' cannot be run

// The manual has a row for each key.
// RUN: env RACEWINDOW_OPTIONS=help=1 %t 2>&1 \
// RUN:   | sed -n 's/^  \([a-z_]*\)=.*/ROW-DAG: | `\1` |/p' > %t.rows
// RUN: FileCheck %t.rows --check-prefix=ROW < %S/../../docs/options.md
#include <stdio.h>

const char *__tsan_default_options(void) {
  return "window=9 block=8 exitcode=3 second_deadlock_stack=1";
}

int main(void) { fputs("main ran\n", stderr); }

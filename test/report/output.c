// The options that say where reports go, how they look and how the run ends.
// RUN: rm -rf %t && mkdir %t && cd %t && %rwcc -g -O1 %s -o program
// DEFINE: %{run} = %exits 66 ./program

// The title is the same whichever side ran first, and a repeat prints nothing.
// RUN: %{run} 2>&1 | FileCheck %s --check-prefixes=ONE,TWO --implicit-check-not=SUMMARY
// RUN: %{run} swapped 2>&1 | FileCheck %s --check-prefixes=ONE,TWO --implicit-check-not=SUMMARY
// ONE: RaceWindow: data race on 'First'
// ONE: Location: global 'First' of 4 bytes at {{.*}}, declared at {{.*}}output.c:
// ONE: SUMMARY: RaceWindow: data race {{.*}}output.c:{{[0-9]+}} in load_first
// TWO: SUMMARY: RaceWindow: data race {{.*}} in store_second

// RUN: env TSAN_OPTIONS=halt_on_error=1 %{run} 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ONE --implicit-check-not=Second
// RUN: env TSAN_OPTIONS=report_atomic_races=0 %{run} 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ONE --implicit-check-not=Second
// RUN: env TSAN_OPTIONS=report_bugs=0 %exits 3 ./program 2>&1 | count 0
// RUN: env TSAN_OPTIONS=exitcode=9 %exits 9 ./program
// RUN: env TSAN_OPTIONS=exitcode=0 %exits 3 ./program
// RUN: env TSAN_OPTIONS=abort_on_error=1 %exits 134 ./program

// The program leaves its folder before the first race.
// RUN: env TSAN_OPTIONS=log_path=logs/run:log_exe_name=1:log_suffix=.txt %{run} 2>&1 | count 0
// RUN: cat logs/run.program.*.txt | FileCheck %s --check-prefixes=ONE,TWO
// RUN: env TSAN_OPTIONS=log_path=stdout %{run} | FileCheck %s --check-prefix=ONE

// RUN: env TSAN_OPTIONS=strip_path_prefix=/test/ %{run} 2>&1 | FileCheck %s --check-prefix=STRIP
// STRIP: SUMMARY: RaceWindow: data race report/output.c:

// RUN: env TSAN_OPTIONS=symbolize=0 %{run} 2>&1 | FileCheck %s --check-prefix=RAW
// RUN: env TSAN_OPTIONS=external_symbolizer_path=false %{run} 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=RAW,BROKEN
// RAW: #0 ?? ({{.*}}/program+0x{{[0-9a-f]+}})
// BROKEN: install llvm-symbolizer
// RAW: SUMMARY: RaceWindow: data race ({{.*}}/program+0x{{[0-9a-f]+}}) in ??

// DEFINE: %{terminal} = %python -c "import pty; pty.spawn('./program')" < /dev/null | /bin/cat -v
// RUN: env TERM=xterm %{terminal} | FileCheck %s --check-prefix=COLOR
// RUN: env TERM=xterm NO_COLOR=1 %{terminal} | FileCheck %s --check-prefix=ONE --implicit-check-not="^["
// RUN: %{run} 2>&1 | /bin/cat -v | FileCheck %s --check-prefix=ONE --implicit-check-not="^["
// RUN: env TSAN_OPTIONS=color=always %{run} 2>&1 | /bin/cat -v | FileCheck %s --check-prefix=COLOR
// COLOR: [1;31mRaceWindow: data race
// COLOR: {{^}}SUMMARY: RaceWindow: data race
#include "Inputs/race.h"

#include <unistd.h>

volatile int First;
int Second;

static void load_first(void) { (void)First; }
static void store_first(void) { First = 1; }
static void store_second(void) { Second = 1; }
static void load_second(void) { __atomic_load_n(&Second, __ATOMIC_ACQUIRE); }

int main(int Count, char **Arguments) {
  if (chdir("/"))
    return 1;
  if (Count > 1)
    race(load_first, store_first);
  race(store_first, load_first);
  race(store_first, load_first);
  race(store_second, load_second);
  return 3;
}

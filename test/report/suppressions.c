// Suppressions match functions, files, modules and globals, by their type.
// RUN: rm -rf %t && mkdir %t && cd %t && %rwcc -g -O0 %s -o program
// DEFINE: %{run} = env TSAN_OPTIONS=suppressions=list:print_suppressions=1 %exits
// DEFINE: %{silent} = > list && %{run} 0 ./program 2>&1 | FileCheck %s --check-prefix=SILENT
// DEFINE: %{both} = > list && %{run} 66 ./program 2>&1 | FileCheck %s --check-prefix=BOTH
// DEFINE: %{second} = > list && %{run} 66 ./program 2>&1 | FileCheck %s --check-prefix=SECOND

// RUN: echo 'race:^store$' %{silent}
// RUN: echo 'race_top:st*re' %{silent}
// RUN: echo 'race:report/suppressions.c' %{silent}
// RUN: echo 'race:^program$' %{silent}
// RUN: echo 'called_from_lib:program' %{silent}
// RUN: printf '\357\273\277race:Apples \r\n\r\n  # both\r\n\trace: Pears' %{silent}
// SILENT-NOT: SUMMARY
// SILENT: suppressions that matched
// SILENT-NOT: SUMMARY

// The two races have the same innermost frames, and one suppression leaves the
// other to be reported.
// RUN: echo 'race:store_apples' %{second}
// RUN: echo 'race:^Apples$' %{second}
// SECOND-NOT: 'Apples'
// SECOND: data race on 'Pears'

// RUN: echo 'race_top:store_apples' %{both}
// RUN: echo 'race:^tore' %{both}
// RUN: printf 'mutex:store\ndeadlock:store\nthread:store\nsignal:store' %{both}
// BOTH: data race on 'Apples'

// So does one that names a global, when even the stacks are the same.
// RUN: echo 'race:^Apples$' > list && %{run} 66 ./program same-stacks 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SECOND

// A relative path is also tried beside the program.
// RUN: echo 'race:store' > list && cd / && %{run} 0 %t/program && cd %t

// RUN: printf 'race:a\r\nraces:b\r\n' > list && %{run} 2 ./program 2>&1 \
// RUN:   | FileCheck %s --check-prefix=BAD
// BAD: RaceWindow: error: list:2: unknown suppression type 'races'
// RUN: rm list && %{run} 2 ./program 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING: error: suppressions: cannot read 'list': No such file or directory
#include "Inputs/race.h"

int Apples, Pears, Plums;

static void store(int *To) { *To = 1; }
static void store_apples(void) { store(&Apples); }
static void store_pears(void) { store(&Pears); }
static void built_in(void) { Plums = 1; }

const char *__tsan_default_suppressions(void) { return "race:^built_in$\n"; }

static void store_both(void) {
  int *const Fruits[] = {&Apples, &Pears};
  for (int I = 0; I < 2; ++I)
    store(Fruits[I]);
}

int main(int Count, char **Arguments) {
  if (Count > 1) {
    race(store_both, store_both);
    return 0;
  }
  race(store_apples, store_apples);
  race(store_pears, store_pears);
  race(built_in, built_in);
}

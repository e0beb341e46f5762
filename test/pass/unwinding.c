// An unwinder finds its way from inside a check to main, also through the paths
// that lie outside their function.
// DEFINE: %{run} = env RACEWINDOW_OPTIONS=halt_on_error=1 %exits 66 %t
// RUN: %rwcc -O2 -rdynamic %s -o %t
// RUN: %{run} | FileCheck %s -DIN=plain
// RUN: %{run} loop | FileCheck %s -DIN=remembered
// RUN: %rwcc -O0 -rdynamic %s -o %t
// RUN: %{run} | FileCheck %s -DIN=plain
#include <execinfo.h>
#include <stdlib.h>
#include <unistd.h>

void __sanitizer_set_death_callback(void (*Function)(void));

static void printCallers(void) {
  void *Frames[64];
  backtrace_symbols_fd(Frames, backtrace(Frames, 64), STDOUT_FILENO);
}

// CHECK: ([[IN]]+
// CHECK-NEXT: (main+
__attribute__((weak)) void plain(int *P) { *P = 1; }

__attribute__((weak)) void remembered(int *P, unsigned Bits) {
  for (; Bits; Bits /= 3)
    if (Bits & 1)
      *P = (int)Bits;
}

__attribute__((weak)) void release(int *P) { free(P); }

int main(int Count, char **Arguments) {
  (void)Arguments;
  __sanitizer_set_death_callback(printCallers);
  int *Freed = malloc(sizeof *Freed);
  release(Freed);
  if (Count > 1)
    remembered(Freed, 7);
  else
    plain(Freed);
  return 1;
}

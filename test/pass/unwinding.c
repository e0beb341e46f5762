// An unwinder finds its way from inside a check to main, also through the paths
// that lie outside their function.
// DEFINE: %{run} = env RACEWINDOW_OPTIONS=halt_on_error=1 %exits 66 %t
// RUN: %rwcc -O2 -rdynamic %s -o %t
// RUN: %{run} | FileCheck %s
// RUN: %rwcc -Oz -rdynamic %s -o %t
// RUN: %{run} | FileCheck %s
// RUN: %rwcc -O0 -rdynamic %s -o %t
// RUN: %{run} | FileCheck %s
#include <execinfo.h>
#include <stdlib.h>
#include <unistd.h>

void __sanitizer_set_death_callback(void (*Function)(void));

static void printCallers(void) {
  void *Frames[64];
  backtrace_symbols_fd(Frames, backtrace(Frames, 64), STDOUT_FILENO);
}

// CHECK: (plain+
// CHECK-NEXT: (main+
__attribute__((weak)) void plain(int *P) { *P = 1; }

__attribute__((weak)) void release(int *P) { free(P); }

int main(void) {
  __sanitizer_set_death_callback(printCallers);
  int *Freed = malloc(sizeof *Freed);
  release(Freed);
  plain(Freed);
  return 1;
}

// A program of cases that time themselves. Without arguments it lists them.
// `PROGRAM NAME [SIZE]` runs one and prints its wall and CPU nanoseconds for
// each operation. Cases whose names start with "race-" have a data race.
#ifndef RACEWINDOW_BENCHMARK_CASES_H
#define RACEWINDOW_BENCHMARK_CASES_H

#include "driver.h"

#include <pthread.h>

/// Returns how many operations it did.
typedef long CaseFunction(long Size);

void addCase(const char *Name, CaseFunction *Run, long DefaultSize);

#define CASE(Name, Function, DefaultSize)                                      \
  static CaseFunction Function;                                                \
  __attribute__((constructor)) static void add_##Function(void) {              \
    addCase(Name, Function, DefaultSize);                                      \
  }                                                                            \
  static long Function(long Size)

/// A case that runs a statement Size times, with I as the counter.
#define REPEAT(Name, Function, DefaultSize, ...)                               \
  CASE(Name, Function, DefaultSize) {                                          \
    for (long I = 0; I < Size; ++I) {                                          \
      __VA_ARGS__;                                                             \
    }                                                                          \
    return Size;                                                               \
  }

/// Leaves what the case has done so far out of its time.
void restartClocks(void);

/// Runs Body(Size) in each of that many threads, and returns the sum.
long inThreads(long Threads, CaseFunction *Body, long Size);

/// Makes the optimizer assume that the memory is read and written here.
#define ESCAPE(Pointer) __asm__ volatile("" : : "r"(Pointer) : "memory")

/// Makes the optimizer compute a variable, and then forget its value.
#define HIDE(Variable) __asm__ volatile("" : "+r"(Variable))

#endif

// A report names the line of the access that races, however it was merged.
// RUN: %rwcc -O2 -g %s -o %t
// RUN: %exits 66 %t member 2>&1 | FileCheck %s --check-prefix=MEMBER
// RUN: %exits 66 %t range 2>&1 | FileCheck %s --check-prefix=RANGE
// RUN: %exits 66 %t sometimes 2>&1 | FileCheck %s --check-prefix=SOMETIMES
// RUN: %t gap
// RUN: %rwcc -O0 -g %s -o %t
// RUN: %exits 66 %t member 2>&1 | FileCheck %s --check-prefix=MEMBER
#include "turns.h"
#include <pthread.h>

struct {
  char First;
  short Gap;
  long Second;
  long Count;
  long Left[100];
  long Right[100];
} Data;

static __attribute__((noinline)) void work(long Length) {
  Data.First = 1;
  Data.Second = 2; // MEMBER: work {{.*}}lines.c:[[@LINE]]
  for (long I = 0; I < Length; ++I) {
    Data.Left[I] += I;
    Data.Right[I] += I; // RANGE: work {{.*}}lines.c:[[@LINE]]
    if (Data.Left[I] % 7 == 0)
      Data.Count ^= I; // SOMETIMES: work {{.*}}lines.c:[[@LINE]]
  }
}

static void *run(void *Length) {
  work((long)Length);
  pass_turn();
  return 0;
}

int main(int Count, char **Arguments) {
  pthread_t Thread;
  pthread_create(&Thread, 0, run, (void *)(Count * 50L));
  await_turn(1);
  switch (*Arguments[1]) {
  case 'm':
    Data.Second = 0;
    break;
  case 'r':
    Data.Right[99] = 0;
    break;
  case 's':
    Data.Count = 0;
    break;
  default:
    Data.Gap = 1;
  }
  return pthread_join(Thread, 0);
}

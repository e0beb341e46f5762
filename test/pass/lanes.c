// Masked accesses claim the chosen lanes alone, and the optimizer adds no
// access. Each line of output is the depth and then the arena, a letter a byte.
// REQUIRES: avx2
// RUN: %clangxx -std=c++20 -I%S/../../runtime -c %S/Inputs/recorder.cpp -o %t.o
// RUN: %clang -fpass-plugin=%plugin -O3 -g -mavx2 %s %t.o -o %t && %t | FileCheck %s
#include <immintrin.h>

extern int Arena[128];
void barrier(void);
volatile int Sink, Zero;
#define OPAQUE __attribute__((noinline, weak))

OPAQUE void copyChosen(int *restrict To, int *restrict From, int *Chosen) {
  for (int I = 0; I < 32; ++I)
    if (Chosen[I])
      To[I] = From[I];
}

OPAQUE int sumEven(int *P, int N) {
  int Sum = 0;
  for (int I = 0; I < N; ++I)
    Sum += P[2 * I];
  return Sum;
}

OPAQUE void countSet(char *Flags, int N) {
  for (int I = 0; I < N; ++I)
    if (Flags[I])
      ++Arena[0];
}

OPAQUE int either(int First) { return *(First ? &Arena[0] : &Arena[2]); }

OPAQUE int orZero(int Wanted) { return Wanted ? Arena[0] : 0; }

int main(void) {
  static int Chosen[32] = {0, 1, 0, 1};
  copyChosen(Arena, Arena + 4, Chosen);
  barrier(); // CHECK: 1 ....WWWW....WWWW....rrrr....rrrr{{\.+$}}

  Sink = sumEven(Arena, 64);
  barrier(); // CHECK-NEXT: 1 {{(rrrr\.\.\.\.)+$}}

  static char Flags[100];
  countSet(Flags, 100);
  Sink = orZero(Zero);
  barrier(); // CHECK-NEXT: 1 {{\.+$}}

  Sink = either(Zero);
  barrier(); // CHECK-NEXT: 1 ........rrrr{{\.+$}}

  __m128i Mask = _mm_setr_epi32(Zero, Zero - 1, Zero, Zero - 1);
  _mm_maskstore_epi32(Arena, Mask, _mm_maskload_epi32(Arena + 4, Mask));
  barrier(); // CHECK-NEXT: 1 ....WWWW....WWWW....rrrr....rrrr{{\.+$}}

  Mask = _mm_mask_i32gather_epi32(Mask, Arena, _mm_setr_epi32(1, 5, 2, Zero),
                                  Mask, 4);
  Sink = _mm_movemask_epi8(Mask);
  barrier(); // CHECK-NEXT: 1 rrrr................rrrr{{\.+$}}
}

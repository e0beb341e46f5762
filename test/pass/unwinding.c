// An unwinder finds its way from a miss to main, also through the paths that
// lie outside their function.
// RUN: %clang -fpass-plugin=%plugin -O2 -rdynamic %s -o %t && %t | FileCheck %s
// RUN: %clang -fpass-plugin=%plugin -O0 -rdynamic %s -o %t && %t | FileCheck %s
#include <execinfo.h>
#include <stdint.h>
#include <stdlib.h>

#define RUNTIME __attribute__((disable_sanitizer_instrumentation))

static uint64_t Memory[32];
static _Thread_local uint64_t *State = Memory + 8;

RUNTIME intptr_t __racewindow_attach(uint32_t Version) {
  State[1] = -1;                // RingMask
  State[4] = (uintptr_t)Memory; // Frames
  return (char *)&State - (char *)__builtin_thread_pointer();
}

RUNTIME __attribute__((preserve_all)) void printCallers(void) {
  void *Frames[8];
  backtrace_symbols_fd(Frames, backtrace(Frames, 8), 1);
}

asm(".text\n.weak __racewindow_miss\n__racewindow_miss: .cfi_startproc\n"
    "push %rbp; .cfi_def_cfa_offset 16; .cfi_offset %rbp, -16\n"
    "mov %rsp, %rbp; .cfi_def_cfa_register %rbp\n"
    "and $-16, %rsp; call printCallers; leave; ret; .cfi_endproc");

// CHECK: (plain+
// CHECK-NEXT: (main+
__attribute__((weak)) void plain(int *P) { *P = 1; }

// CHECK: (remembered+
// CHECK-NEXT: (main+
__attribute__((weak)) void remembered(int *P, unsigned Bits) {
  for (; Bits; Bits /= 3)
    if (Bits & 1)
      *P = (int)Bits;
}

int main(void) {
  static int Shared;
  plain(&Shared);
  remembered(&Shared, 7);
}

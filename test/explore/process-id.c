// The upper half of the links in glibc's thread descriptor is 32767, which is
// also a valid process id. Here they look like whatever id the process has, for
// as long as the runtime is starting.
// RUN: %clang -c -DPLANT %s -o %t.o && %rwcc -g %s %t.o -o %t
// RUN: %explore 100 -- %t joins | FileCheck %s
// CHECK: explore: verified
#ifdef PLANT
#include <unistd.h>

static int half;

static void swap_half(void) {
  __asm__ volatile("xchg %0, %%fs:708" : "+r"(half));
}

static void plant(void) {
  half = getpid();
  swap_half();
}

__attribute__((section(".preinit_array"), used)) static void *first = plant;
__attribute__((section(".init_array"), used)) static void *later = swap_half;
#else
#include "scenarios.h"

static void idle(long me) {}

SCENARIO(joins) { COPIES(2, idle); }
#endif

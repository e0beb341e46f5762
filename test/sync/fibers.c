// Fibers keep their stacks in reports, and may move between threads.
// REQUIRES: tsan-headers
// RUN: %rwcc -g -O1 %s -o %t
// RUN: %t 2>&1 | count 0
// RUN: %exits 66 %t raceOnMovedFiber 2>&1 | FileCheck %s --check-prefix=MOVED
// RUN: %exits 66 %t switchWithoutSync 2>&1 | FileCheck %s --check-prefix=NAMED
#include "Inputs/scenario.h"

#include <sanitizer/tsan_interface.h>
#include <ucontext.h>

volatile int Data;
ucontext_t Fiber, Host;
char Stack[1 << 18];

static void prepare(void (*Body)(void)) {
  getcontext(&Fiber);
  Fiber.uc_stack = (stack_t){Stack, 0, sizeof Stack};
  Fiber.uc_link = &Host;
  makecontext(&Fiber, Body, 0);
}

__attribute__((noinline)) static void descend(int Depth) {
  if (Depth)
    descend(Depth - 1);
  else
    swapcontext(&Fiber, &Host);
  ++Data;
}

static void descendOften(void) {
  for (int I = 0; I < 10; ++I)
    descend(I + 1);
}

static void *resume(void *Unused) {
  swapcontext(&Host, &Fiber);
  return Unused;
}

QUIET(movesBetweenThreads) {
  prepare(descendOften);
  for (int I = 0; I <= 10; ++I)
    join(spawn(resume, NULL));
  assert(Data == 65);
}

static void *writeData(void *Unused) {
  Data = 1;
  pass_turn();
  return Unused;
}

// MOVED: data race on 'Data'
// MOVED: by the main thread
// MOVED-NEXT: #0 descend
// MOVED: #1 descend
// MOVED-NEXT: #2 descendOften
// MOVED-NOT: resume
// MOVED: Earlier
SCENARIO(raceOnMovedFiber) {
  prepare(descendOften);
  join(spawn(resume, NULL));
  const pthread_t Other = spawn(writeData, NULL);
  await_turn(1);
  resume(NULL);
  join(Other);
}

void *HostHandle;
unsigned SwitchFlags;

static void writeAndReturn(void) {
  ++Data;
  __tsan_switch_to_fiber(HostHandle, SwitchFlags);
  swapcontext(&Fiber, &Host);
}

static void runNamedFiber(void) {
  HostHandle = __tsan_get_current_fiber();
  prepare(writeAndReturn);
  void *Handle = __tsan_create_fiber(0);
  __tsan_set_fiber_name(Handle, "worker");
  ++Data;
  __tsan_switch_to_fiber(Handle, SwitchFlags);
  swapcontext(&Host, &Fiber);
  __tsan_destroy_fiber(Handle);
}

QUIET(switchWithSync) {
  for (int I = 0; I < 1000; ++I)
    runNamedFiber();
}

// NAMED: data race on 'Data'
// NAMED: by thread 1 {{.*}}worker
SCENARIO(switchWithoutSync) {
  SwitchFlags = __tsan_switch_to_fiber_no_sync;
  runNamedFiber();
}

// The guard of a static variable orders threads even with a static libstdc++.
// RUN: %clangxx -fpass-plugin=%plugin -O1 -static-libstdc++ %s -o %t && %t
#include "turns.h"
#include <pthread.h>

static int firstValue() { return sched_yield() + 7; }

static void *useValue(void *) {
  static const int Value = firstValue();
  pass_turn();
  return reinterpret_cast<void *>(Value);
}

int main() {
  pthread_t Thread;
  pthread_create(&Thread, nullptr, useValue, nullptr);
  await_turn(1);
  bool IsRight = useValue(nullptr) == reinterpret_cast<void *>(7);
  return pthread_join(Thread, nullptr) || !IsRight;
}

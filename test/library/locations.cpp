// A report names the heap block or descriptor, and the line that made it.
// RUN: %rwcxx -g -w %s -o %t
// RUN: %exits 66 %t 2>&1 | FileCheck %s
// RUN: %exits 66 env RACEWINDOW_OPTIONS=exact=1 %t 2>&1 | FileCheck %s
#include "turns.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

char *Small, *Large, *Freed;
int Descriptor;

void *touchAll(void *) {
  Small[30] = 1;
  Large[70000] = 1;
  free(Freed);
  write(Descriptor, "", 0);
  pass_turn();
  return nullptr;
}

int main() {
  // CHECK: Location: heap block of 37 {{.*}} 30, allocated by the main thread
  // CHECK-NEXT: #0 main {{.*}}:[[@LINE+1]]
  Small = new char[37];
  // CHECK: Location: heap block of 100000 bytes {{.*}} offset 70000
  // CHECK-NEXT: #0 main {{.*}}:[[@LINE+1]]
  Large = static_cast<char *>(calloc(100, 1000));
  // CHECK: RaceWindow: use after free
  // CHECK: Location: heap block of 50 bytes {{.*}} offset 40
  // CHECK-NEXT: #0 main {{.*}}:[[@LINE+1]]
  Freed = static_cast<char *>(malloc(50));
  // CHECK: Location: file descriptor {{[0-9]+}}, opened by the main thread
  // CHECK-NEXT: #0 main {{.*}}:[[@LINE+1]]
  Descriptor = open("/dev/null", O_WRONLY);
  pthread_t Other;
  pthread_create(&Other, nullptr, touchAll, nullptr);
  await_turn(1);
  Small[30] = 2;
  Large[70000] = 2;
  Freed[40] = 2;
  close(Descriptor);
  return pthread_join(Other, nullptr);
}

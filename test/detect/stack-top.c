// Without address randomization, the arguments lie on the highest page that a
// program can have. It is checked like any other.
// RUN: %rwcc -g -O2 %s -o %t
// RUN: %exits 66 %t racy 2>&1 | FileCheck %s
// RUN: %t 2>&1 | count 0
#include <pthread.h>
#include <sys/personality.h>
#include <unistd.h>

// CHECK: RaceWindow: data race
static void *overwrite(void *Name) {
  *(volatile char *)Name = 'x';
  return NULL;
}

int main(int Count, char **Arguments) {
  const int Old = personality(ADDR_NO_RANDOMIZE);
  if (Old >= 0 && !(Old & ADDR_NO_RANDOMIZE))
    return execve(Arguments[0], Arguments, NULL);
  pthread_t Other;
  pthread_create(&Other, NULL, overwrite, Arguments[0]);
  if (Count == 1)
    pthread_join(Other, NULL);
  overwrite(Arguments[0]);
  if (Count > 1)
    pthread_join(Other, NULL);
}

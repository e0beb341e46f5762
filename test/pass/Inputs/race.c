// Two threads call touch(), unordered. Prints the preload that a child would
// get.
#include "turns.h"
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

void touch(void);

static void *run(void *Unused) {
  touch();
  pass_turn();
  return Unused;
}

int main(int Count, char **Arguments) {
  const char *Preload = getenv("LD_PRELOAD");
  fprintf(stderr, "last=[%s] preload=[%s]\n", Arguments[Count - 1],
          Preload ? Preload : "");
  pthread_t Thread;
  pthread_create(&Thread, 0, run, 0);
  await_turn(1);
  touch();
  return pthread_join(Thread, 0);
}

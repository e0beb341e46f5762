// Makes the accesses that SCRIPT lists, in order, and no other plain access
// between them. STEP(thread, statement) is one turn of thread 1, 2 or 3.
#include "turns.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef volatile long __attribute__((aligned(1))) Unaligned;

_Alignas(4096) volatile char Memory[4096];
static pthread_mutex_t Lock = PTHREAD_MUTEX_INITIALIZER;

#define READ(Thread, At) STEP(Thread, (void)Memory[At])
#define WRITE(Thread, At) STEP(Thread, Memory[At] = 1)
#define STEP(Thread, ...)                                                      \
  if ((long)Self == (Thread)) {                                                \
    await_turn(Turn);                                                          \
    __VA_ARGS__;                                                               \
    pass_turn();                                                               \
  }                                                                            \
  ++Turn;

static void *play(void *Self) {
  int Turn = 0;
  SCRIPT
  await_turn(Turn);
  return 0;
}

int main(void) {
  pthread_t Threads[3];
  for (long I = 0; I < 3; ++I)
    pthread_create(&Threads[I], 0, play, (void *)(I + 1));
  play(0);
  for (int I = 0; I < 3; ++I)
    pthread_join(Threads[I], 0);
}

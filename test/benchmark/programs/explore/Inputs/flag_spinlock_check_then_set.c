// WHAT: Each thread waits for the other's flag to drop and only then raises its own, so both can pass the wait and be in the critical region together.
// EXPECT: assertion
// PREEMPTIONS: 2
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

enum { ROUNDS = 2 };
static atomic_int inside[2];
static atomic_int occupants;

static void *contender(void *arg) {
  long me = (long)arg;
  for (int round = 0; round < ROUNDS; round++) {
    while (atomic_load(&inside[1 - me])) {
    }
    atomic_store(&inside[me], 1);
    int others = atomic_fetch_add(&occupants, 1);
    assert(others == 0);
    atomic_fetch_sub(&occupants, 1);
    atomic_store(&inside[me], 0);
  }
  return NULL;
}

int main(void) {
  pthread_t t[2];
  for (long i = 0; i < 2; i++) pthread_create(&t[i], NULL, contender, (void *)i);
  for (int i = 0; i < 2; i++) pthread_join(t[i], NULL);
  return 0;
}

// WHAT: An atomic payload is published through a relaxed flag, so the C11 memory model lets the reader see the flag set and still read the old payload.
// EXPECT: assertion
// EXPLORE: --memory-model c11
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

static atomic_int payload, ready;

static void *writer(void *arg) {
  atomic_store_explicit(&payload, 42, memory_order_relaxed);
  atomic_store_explicit(&ready, 1, memory_order_relaxed);
  return arg;
}

static void *reader(void *arg) {
  if (atomic_load_explicit(&ready, memory_order_relaxed)) {
    int got = atomic_load_explicit(&payload, memory_order_relaxed);
    assert(got == 42);
  }
  return arg;
}

int main(void) {
  pthread_t a, b;
  pthread_create(&a, NULL, writer, NULL);
  pthread_create(&b, NULL, reader, NULL);
  pthread_join(a, NULL);
  pthread_join(b, NULL);
  return 0;
}

// WHAT: Twenty-four workers each add to a supposedly private slot with a separate load and store, but workers 0 and 23 share a slot and one of their additions can be lost.
// EXPECT: assertion
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

enum { WORKERS = 24, SLOTS = 23, BEATS = 3 };
static atomic_int slots[SLOTS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int heartbeats;

static void heartbeat(void) {
  for (int i = 0; i < BEATS; i++) {
    pthread_mutex_lock(&lock);
    heartbeats++;
    pthread_mutex_unlock(&lock);
  }
}

static void *worker(void *arg) {
  atomic_int *slot = &slots[(long)arg % SLOTS];
  heartbeat();
  atomic_store(slot, atomic_load(slot) + 1);
  heartbeat();
  return NULL;
}

int main(void) {
  pthread_t t[WORKERS];
  for (long i = 0; i < WORKERS; i++) pthread_create(&t[i], NULL, worker, (void *)i);
  for (int i = 0; i < WORKERS; i++) pthread_join(t[i], NULL);
  int total = 0;
  for (int i = 0; i < SLOTS; i++) total += atomic_load(&slots[i]);
  assert(heartbeats == 2 * BEATS * WORKERS);
  assert(total == WORKERS);
  return 0;
}

// WHAT: The reader updates a plain statistics counter only when it catches the table in mid-resize, so its race with the resizer's update exists only in that rare schedule.
// EXPECT: race
// PREEMPTIONS: 1
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

static atomic_int resizing, capacity = 8;
static int slow_events;

static void *resizer(void *arg) {
  atomic_store(&resizing, 1);
  atomic_store(&capacity, 16);
  slow_events++;
  atomic_store(&resizing, 0);
  return arg;
}

static void *reader(void *arg) {
  if (atomic_load(&resizing)) slow_events++;
  int size = atomic_load(&capacity);
  assert(size == 8 || size == 16);
  return arg;
}

int main(void) {
  pthread_t a, b;
  pthread_create(&a, NULL, resizer, NULL);
  pthread_create(&b, NULL, reader, NULL);
  pthread_join(a, NULL);
  pthread_join(b, NULL);
  assert(slow_events >= 1);
  return 0;
}

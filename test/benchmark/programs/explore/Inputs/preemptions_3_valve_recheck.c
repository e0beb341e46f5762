// WHAT: The monitor trusts its reading of the pump if the valve looks the same before and after, but a whole open-and-close cycle can fit between those two looks.
// EXPECT: assertion
// PREEMPTIONS: 3
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

static atomic_int valve_open, pump_running;

static void *cycle(void *arg) {
  atomic_store(&valve_open, 1);
  atomic_store(&pump_running, 1);
  atomic_store(&pump_running, 0);
  atomic_store(&valve_open, 0);
  return arg;
}

static void *monitor(void *arg) {
  int before = atomic_load(&valve_open);
  int pump = atomic_load(&pump_running);
  int after = atomic_load(&valve_open);
  if (before == after) assert(before || !pump);
  return arg;
}

int main(void) {
  pthread_t a, b;
  pthread_create(&a, NULL, cycle, NULL);
  pthread_create(&b, NULL, monitor, NULL);
  pthread_join(a, NULL);
  pthread_join(b, NULL);
  return 0;
}

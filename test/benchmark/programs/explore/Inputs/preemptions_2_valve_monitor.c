// WHAT: The pump only ever runs while the valve is open, but the monitor reads the two at different moments and can see a closed valve and then a running pump.
// EXPECT: assertion
// PREEMPTIONS: 2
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
  int valve = atomic_load(&valve_open);
  int pump = atomic_load(&pump_running);
  assert(valve || !pump);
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

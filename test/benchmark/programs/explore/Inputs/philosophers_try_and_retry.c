// WHAT: Three philosophers put the left fork down and start again when the right one is taken, so in lockstep, which is a fair schedule, they retry for ever and nobody eats.
// EXPECT: livelock
#include <assert.h>
#include <pthread.h>
#include <sched.h>

enum { SEATS = 3 };
static pthread_mutex_t forks[SEATS];
static int meals[SEATS];

static void *philosopher(void *arg) {
  long seat = (long)arg;
  pthread_mutex_t *left = &forks[seat], *right = &forks[(seat + 1) % SEATS];
  for (;;) {
    pthread_mutex_lock(left);
    if (pthread_mutex_trylock(right) == 0) break;
    pthread_mutex_unlock(left);
    sched_yield();
  }
  meals[seat]++;
  pthread_mutex_unlock(right);
  pthread_mutex_unlock(left);
  return NULL;
}

int main(void) {
  pthread_t t[SEATS];
  for (int i = 0; i < SEATS; i++) pthread_mutex_init(&forks[i], NULL);
  for (long i = 0; i < SEATS; i++) pthread_create(&t[i], NULL, philosopher, (void *)i);
  for (int i = 0; i < SEATS; i++) pthread_join(t[i], NULL);
  for (int i = 0; i < SEATS; i++) assert(meals[i] == 1);
  return 0;
}

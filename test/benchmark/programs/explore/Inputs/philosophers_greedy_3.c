// WHAT: Three philosophers each take the left fork and keep it until they get the right one, so all three can end up holding one fork for ever.
// EXPECT: deadlock
// PREEMPTIONS: 1
#include <assert.h>
#include <pthread.h>

enum { SEATS = 3 };
static pthread_mutex_t forks[SEATS];
static int meals[SEATS];

static void *philosopher(void *arg) {
  long seat = (long)arg;
  pthread_mutex_t *left = &forks[seat], *right = &forks[(seat + 1) % SEATS];
  pthread_mutex_lock(left);
  pthread_mutex_lock(right);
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

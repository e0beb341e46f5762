// WHAT: Three philosophers dine for ever, each taking the left fork and keeping
// it, so all can end up holding one. EXPECT: deadlock
#include <pthread.h>
#include <racewindow.h>

enum { SEATS = 3 };
static pthread_mutex_t forks[SEATS];

static void *dine(void *arg) {
  long seat = (long)arg;
  long first = seat, second = (seat + 1) % SEATS;
  for (;;) {
    pthread_mutex_lock(&forks[first]);
    pthread_mutex_lock(&forks[second]);
    racewindow_region_enter(
        "eating"); // at a table of three, everyone is a neighbour
    racewindow_region_exit("eating");
    pthread_mutex_unlock(&forks[second]);
    pthread_mutex_unlock(&forks[first]);
  }
}

int main(void) {
  pthread_t threads[SEATS];
  for (int i = 0; i < SEATS; i++)
    pthread_mutex_init(&forks[i], 0);
  for (long i = 0; i < SEATS; i++)
    pthread_create(&threads[i], 0, dine, (void *)i);
  for (int i = 0; i < SEATS; i++)
    pthread_join(threads[i], 0);
}

// WHAT: Two endless threads each wait for the other's plain flag and only then
// raise their own, so both can be in the critical region. EXPECT:
// mutual-exclusion FLAGS: -O0 EXPLORE: --ignore-races
#include <pthread.h>
#include <racewindow.h>

static int inside[2];

static void *contender(void *arg) {
  long me = (long)arg;
  for (;;) {
    while (inside[1 - me]) {
    }
    inside[me] = 1;
    racewindow_region_enter("critical");
    racewindow_region_exit("critical");
    inside[me] = 0;
  }
}

int main(void) {
  pthread_t threads[2];
  for (long i = 0; i < 2; i++)
    pthread_create(&threads[i], 0, contender, (void *)i);
  for (int i = 0; i < 2; i++)
    pthread_join(threads[i], 0);
}

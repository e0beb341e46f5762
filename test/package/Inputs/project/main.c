#include <pthread.h>
#include <racewindow.h>

void *deposit(void *Unused);

int main(void) {
  pthread_t Teller;
  pthread_create(&Teller, 0, deposit, 0);
  deposit(0);
  return pthread_join(Teller, 0);
}

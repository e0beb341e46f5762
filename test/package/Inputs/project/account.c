#include <pthread.h>

long Balance;
pthread_mutex_t Lock = PTHREAD_MUTEX_INITIALIZER;

void *deposit(void *Unused) {
#ifdef FIXED
  pthread_mutex_lock(&Lock);
#endif
  Balance += 100;
#ifdef FIXED
  pthread_mutex_unlock(&Lock);
#endif
  return Unused;
}

// WHAT: Consumers test for an item with if instead of while, so one that is woken after the other has taken the item goes on with an empty shelf.
// EXPECT: assertion
#include <assert.h>
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t stocked = PTHREAD_COND_INITIALIZER;
static int items;

static void *producer(void *arg) {
  for (int i = 0; i < 2; i++) {
    pthread_mutex_lock(&lock);
    items++;
    pthread_cond_signal(&stocked);
    pthread_mutex_unlock(&lock);
  }
  return arg;
}

static void *consumer(void *arg) {
  pthread_mutex_lock(&lock);
  if (items == 0) pthread_cond_wait(&stocked, &lock);
  assert(items > 0);
  items--;
  pthread_mutex_unlock(&lock);
  return arg;
}

int main(void) {
  pthread_t t[3];
  pthread_create(&t[0], NULL, producer, NULL);
  pthread_create(&t[1], NULL, consumer, NULL);
  pthread_create(&t[2], NULL, consumer, NULL);
  for (int i = 0; i < 3; i++) pthread_join(t[i], NULL);
  assert(items == 0);
  return 0;
}

// WHAT: Two withdrawals check and debit the balance inside a single critical section, so exactly one of them succeeds.
// EXPECT: clean
#include <assert.h>
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int balance = 100;

static void *withdraw(void *arg) {
  int amount = (int)(long)arg;
  pthread_mutex_lock(&lock);
  if (balance >= amount) balance -= amount;
  pthread_mutex_unlock(&lock);
  return NULL;
}

int main(void) {
  pthread_t a, b;
  pthread_create(&a, NULL, withdraw, (void *)70L);
  pthread_create(&b, NULL, withdraw, (void *)60L);
  pthread_join(a, NULL);
  pthread_join(b, NULL);
  assert(balance == 30 || balance == 40);
  return 0;
}

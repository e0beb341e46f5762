// WHAT: Two withdrawals check the balance in one critical section and debit it in another, so both can pass the check and overdraw the account.
// EXPECT: assertion
// PREEMPTIONS: 1
#include <assert.h>
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int balance = 100;

static void *withdraw(void *arg) {
  int amount = (int)(long)arg;
  pthread_mutex_lock(&lock);
  int covered = balance >= amount;
  pthread_mutex_unlock(&lock);
  if (covered) {
    pthread_mutex_lock(&lock);
    balance -= amount;
    pthread_mutex_unlock(&lock);
  }
  return NULL;
}

int main(void) {
  pthread_t a, b;
  pthread_create(&a, NULL, withdraw, (void *)70L);
  pthread_create(&b, NULL, withdraw, (void *)60L);
  pthread_join(a, NULL);
  pthread_join(b, NULL);
  assert(balance >= 0);
  return 0;
}

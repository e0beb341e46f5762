// Two withdrawals once both passed the check before either was booked.
//
// RUN: %rwcc -g %s -o %t
// RUN: %racewindow-pinned %S/overdraft.schedule -- %t
#include <assert.h>
#include <pthread.h>

static long Balance = 100;
static pthread_mutex_t Lock = PTHREAD_MUTEX_INITIALIZER;

static void *withdraw(void *Unused) {
  pthread_mutex_lock(&Lock);
  const int IsCovered = Balance >= 100;
#ifdef BUG
  pthread_mutex_unlock(&Lock);
  pthread_mutex_lock(&Lock);
#endif
  if (IsCovered)
    Balance -= 100;
  pthread_mutex_unlock(&Lock);
  return Unused;
}

int main(void) {
  pthread_t Tellers[2];
  for (int I = 0; I < 2; ++I)
    pthread_create(&Tellers[I], 0, withdraw, 0);
  for (int I = 0; I < 2; ++I)
    pthread_join(Tellers[I], 0);
  assert(Balance >= 0);
}

// WHAT: Many threads each set two variables in turn, and one checker must not see only one set.
// EXPECT: assertion
// SIZES: 10 100
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

static atomic_int first, second;

static void *set_both(void *unused) {
  first = 1;
  second = 1;
  return unused;
}

static void *check(void *unused) {
  const int saw_first = first, saw_second = second;
  assert(!saw_first || saw_second);
  return unused;
}

int main(int count, char **words) {
  pthread_t threads[1000];
  const int total = count > 1 ? atoi(words[1]) : 10;
  for (int i = 0; i < total; i++)
    pthread_create(&threads[i], NULL, i + 1 < total ? set_both : check, NULL);
  for (int i = 0; i < total; i++)
    pthread_join(threads[i], NULL);
}

// WHAT: Many writers fill two stages under two locks, and one reader sees the first filled and the second not.
// EXPECT: assertion
// SIZES: 10 100
#include <assert.h>
#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t first_lock, second_lock;
static int first, second;

static void *write_stages(void *unused) {
  pthread_mutex_lock(&first_lock);
  first = 1;
  pthread_mutex_unlock(&first_lock);
  pthread_mutex_lock(&second_lock);
  second = 2;
  pthread_mutex_unlock(&second_lock);
  return unused;
}

static void *read_stages(void *unused) {
  pthread_mutex_lock(&first_lock);
  const int seen = first;
  pthread_mutex_unlock(&first_lock);
  if (!seen)
    return unused;
  pthread_mutex_lock(&second_lock);
  assert(second == seen + 1);
  pthread_mutex_unlock(&second_lock);
  return unused;
}

int main(int count, char **words) {
  pthread_t threads[1000];
  const int total = count > 1 ? atoi(words[1]) : 10;
  for (int i = 0; i < total; i++)
    pthread_create(&threads[i], NULL,
                   i + 1 < total ? write_stages : read_stages, NULL);
  for (int i = 0; i < total; i++)
    pthread_join(threads[i], NULL);
}

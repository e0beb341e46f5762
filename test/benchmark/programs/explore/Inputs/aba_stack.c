// WHAT: A lock-free stack compares only the top index, so a delayed pop succeeds after that node was popped and pushed back, and makes a node that another thread owns the new top.
// EXPECT: assertion
// PREEMPTIONS: 1
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

enum { NONE = 0, NODES = 3 };
static atomic_int top, below[NODES + 1], taken[NODES + 1];

static void push(int node) {
  atomic_store(&taken[node], 0);
  int seen = atomic_load(&top);
  do atomic_store(&below[node], seen);
  while (!atomic_compare_exchange_strong(&top, &seen, node));
}

static int pop(void) {
  int seen = atomic_load(&top);
  while (seen != NONE && !atomic_compare_exchange_strong(&top, &seen, atomic_load(&below[seen]))) {
  }
  if (seen != NONE) {
    int already = atomic_exchange(&taken[seen], 1);
    assert(!already);
  }
  return seen;
}

static void *take_one(void *arg) {
  pop();
  return arg;
}

static void *take_two_return_first(void *arg) {
  int first = pop();
  pop();
  push(first);
  return arg;
}

int main(void) {
  for (int node = NODES; node >= 1; node--) push(node);
  pthread_t a, b;
  pthread_create(&a, NULL, take_one, NULL);
  pthread_create(&b, NULL, take_two_return_first, NULL);
  pthread_join(a, NULL);
  pthread_join(b, NULL);
  int left = 0;
  while (pop() != NONE) left++;
  assert(left == 1);
  return 0;
}

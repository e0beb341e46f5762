// WHAT: Each thread counts in a thread_local tally whose destructor adds it to the total with a separate load and store, so two exiting threads can lose one tally.
// EXPECT: assertion
// PREEMPTIONS: 1
#include <atomic>
#include <cassert>
#include <thread>

static std::atomic<int> total{0};

struct Tally {
  int count = 0;
  ~Tally() { total.store(total.load() + count); }
};
static thread_local Tally tally;

static void work(int events) {
  for (int i = 0; i < events; i++) tally.count++;
}

int main() {
  std::thread a(work, 3), b(work, 4);
  a.join();
  b.join();
  assert(total == 7);
}

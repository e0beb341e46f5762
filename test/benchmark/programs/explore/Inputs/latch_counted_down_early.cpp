// WHAT: Each worker counts the latch down just before it stores its atomic result, so the thread waiting on the latch can read a result that is not there yet.
// EXPECT: assertion
// FLAGS: -std=c++20
#include <atomic>
#include <cassert>
#include <future>
#include <latch>
#include <thread>

static std::atomic<int> results[2];
static std::latch reported{2};

static void worker(int me) {
  reported.count_down();
  results[me] = me + 1;
}

int main() {
  std::thread a(worker, 0), b(worker, 1);
  std::future<int> total = std::async(std::launch::async, [] {
    reported.wait();
    return results[0] + results[1];
  });
  int sum = total.get();
  a.join();
  b.join();
  assert(sum == 3);
}

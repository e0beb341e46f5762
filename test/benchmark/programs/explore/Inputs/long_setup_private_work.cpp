// WHAT: After a long single-threaded sieve and thousands of accesses to private buffers, two workers draw an identifier with a separate load and store and can get the same one.
// EXPECT: assertion
// PREEMPTIONS: 1
#include <atomic>
#include <cassert>
#include <thread>
#include <vector>

constexpr int kLimit = 300000, kBuffer = 4000;
static std::vector<char> composite;
static std::atomic<int> next_id{1};
static int ids[2];
static long sums[2];

static long churn(std::vector<int> &buffer, int offset) {
  for (int i = 0; i < kBuffer; i++) buffer[i] += composite[offset + i];
  long sum = 0;
  for (int value : buffer) sum += value;
  return sum;
}

static void worker(int me) {
  std::vector<int> buffer(kBuffer);
  sums[me] = churn(buffer, me * kBuffer);
  ids[me] = next_id.load();
  next_id.store(ids[me] + 1);
  sums[me] += churn(buffer, (me + 2) * kBuffer);
}

int main() {
  composite.assign(kLimit, 0);
  for (int p = 2; p * p < kLimit; p++)
    if (!composite[p])
      for (int m = p * p; m < kLimit; m += p) composite[m] = 1;
  std::thread a(worker, 0), b(worker, 1);
  a.join();
  b.join();
  assert(sums[0] > 0 && sums[1] > 0);
  assert(ids[0] != ids[1]);
}

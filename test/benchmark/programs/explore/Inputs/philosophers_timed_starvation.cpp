// WHAT: A guest gives up on a fork after a timeout and retries, and neighbours who find him seated eat until he has been fed, so there is no deadlock but he can time out for ever while they keep eating.
// EXPECT: livelock
#include <atomic>
#include <cassert>
#include <chrono>
#include <mutex>
#include <thread>

using namespace std::chrono_literals;
using Hold = std::unique_lock<std::timed_mutex>;
static std::timed_mutex forks[3];
static std::atomic<bool> guest_seated{false}, guest_fed{false};

static void guest() {
  guest_seated = true;
  for (;;) {
    Hold left(forks[0], 1ms);
    if (!left) continue;
    Hold right(forks[1], 1ms);
    if (!right) continue;
    guest_fed = true;
    return;
  }
}

static void neighbour(int first, int second) {
  if (!guest_seated) return;
  while (!guest_fed) {
    Hold a(forks[first]);
    Hold b(forks[second]);
    std::this_thread::sleep_for(3ms);  // a meal outlasts the guest's patience
  }
}

int main() {
  std::thread a(neighbour, 1, 2);
  std::thread b(neighbour, 0, 2);
  guest();
  a.join();
  b.join();
  assert(guest_fed);
}

// WHAT: When a ten-second lease runs out, two waiting clients each see it expired, drop the lock and then renew it, so it can be renewed twice.
// EXPECT: assertion
#include <cassert>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

using namespace std::chrono_literals;
static std::mutex lock;
static std::condition_variable changed;
static bool expired = false;
static int renewals = 0;

static void client() {
  std::unique_lock<std::mutex> held(lock);
  changed.wait_for(held, 60s, [] { return expired || renewals > 0; });
  if (!expired) return;
  held.unlock();  // the request is built outside the lock
  held.lock();
  expired = false;
  renewals++;
}

int main() {
  std::thread a(client), b(client);
  std::this_thread::sleep_for(10s);
  {
    std::lock_guard<std::mutex> held(lock);
    expired = true;
  }
  changed.notify_all();
  a.join();
  b.join();
  assert(renewals <= 1);
}

// WHAT: The notifier sets an atomic flag and notifies without taking the mutex, so the notification can fall between the waiter's test and its wait and be lost.
// EXPECT: deadlock
// PREEMPTIONS: 1
#include <atomic>
#include <cassert>
#include <condition_variable>
#include <mutex>
#include <thread>

static std::mutex lock;
static std::condition_variable changed;
static std::atomic<bool> stop{false};

int main() {
  std::thread waiter([] {
    std::unique_lock<std::mutex> held(lock);
    while (!stop) changed.wait(held);
  });
  std::thread notifier([] {
    stop = true;
    changed.notify_one();
  });
  waiter.join();
  notifier.join();
  assert(stop);
}

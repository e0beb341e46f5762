// WHAT: Five philosophers each take the left fork and keep it until they get the right one, so all five can end up holding one fork for ever.
// EXPECT: deadlock
// PREEMPTIONS: 1
#include <cassert>
#include <mutex>
#include <thread>
#include <vector>

constexpr int kSeats = 5;
static std::mutex forks[kSeats];
static int meals[kSeats];

static void philosopher(int seat) {
  std::lock_guard<std::mutex> left(forks[seat]);
  std::lock_guard<std::mutex> right(forks[(seat + 1) % kSeats]);
  meals[seat]++;
}

int main() {
  std::vector<std::thread> table;
  for (int seat = 0; seat < kSeats; seat++) table.emplace_back(philosopher, seat);
  for (auto &t : table) t.join();
  for (int count : meals) assert(count == 1);
}

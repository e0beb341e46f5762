// Two calls of std::lock may back off from each other, which is not the
// program's livelock. A loop around them still is one.
// RUN: %rwcxx -std=c++17 -gline-tables-only -O1 %s -o %t
// RUN: %explore 2000 -- %t | FileCheck %s
// CHECK: explore: verified
// RUN: %exits 66 %explore 2000 -- %t for-ever 2>&1 | FileCheck %s --check-prefix=LOOP
// LOOP: SUMMARY: RaceWindow: livelock
#include <mutex>
#include <thread>

static std::mutex Left;
static std::mutex Right;

int main(int Count, char **) {
  const auto Eat = [Count](std::mutex &First, std::mutex &Second) {
    for (;;) {
      const std::scoped_lock Both(First, Second);
      if (Count == 1)
        return;
    }
  };
  std::thread Other([&] { Eat(Left, Right); });
  Eat(Right, Left);
  Other.join();
}

// std::atomic<std::shared_ptr> makes no report of its own, and hides no race on
// the object or on a plain shared_ptr.
// RUN: %rwcxx -std=c++20 -O0 %s -o %t
// RUN: %t 2>&1 | count 0
// RUN: %rwcxx -std=c++20 -O2 -g %s -o %t
// RUN: %t 2>&1 | count 0
// RUN: %racewindow explore --out %t.schedule --schedules 3 -- %t
// RUN: %exits 66 %t onObject 2>&1 | FileCheck %s
// RUN: %exits 66 %t onExpected 2>&1 | FileCheck %s
// CHECK: SUMMARY: RaceWindow: data race
#include "turns.h"

#include <atomic>
#include <memory>
#include <string>
#include <thread>

std::atomic<std::shared_ptr<int>> Shared;
std::shared_ptr<int> Expected;

static int Turns;

static void inTurns(auto First, auto Second) {
  const std::jthread Other([&] { First(), pass_turn(); });
  await_turn(++Turns);
  Second();
}

int main(int Count, char **Words) {
  const std::string Racing = Count > 1 ? Words[1] : "";
  const auto Store = [] { Shared.store(std::make_shared<int>()); };
  const auto Compare = [] {
    Shared.compare_exchange_strong(Expected, nullptr,
                                   std::memory_order_acquire);
  };
  inTurns([] { Shared.load(std::memory_order_acquire); }, Store);
  inTurns([] { Shared.load(); }, Store);
  inTurns([] { Shared.wait(nullptr); }, Store);
  inTurns(Compare, Store);
  std::shared_ptr<int> Kept;
  if (Racing == "onObject")
    inTurns([&] { ++*(Kept = Shared.load()); }, [] { ++*Shared.load(); });
  if (Racing == "onExpected")
    inTurns(Compare, [] { Expected.reset(); });
}

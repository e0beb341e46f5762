// A GoogleTest binary is explored one test at a time, and a schedule knows its
// test. The standard library's own waits are scheduled too.
// REQUIRES: googletest
// RUN: %rwcxx -std=c++20 -gline-tables-only %s -lgtest -lgtest_main -o %t
// RUN: %exits 66 %explore 60 -- %t 2>&1 | FileCheck %s --check-prefixes=ALL,CHECK
// RUN: %exits 66 %replay -- %t 2>&1 | FileCheck %s --implicit-check-not=HandsOver
// ALL: explore: Waits.HandsOver: {{no failure in|verified, all}}
// CHECK: [ RUN      ] Counter.Adds
// CHECK: SUMMARY: RaceWindow: assertion failure

// RUN: %explore 5 -- %t --gtest_filter='Waits.*' | FileCheck %s --check-prefix=SOME
// SOME: explore: no failure in 5 schedules
#include <gtest/gtest.h>

#include <atomic>
#include <future>
#include <latch>
#include <thread>

TEST(Waits, HandsOver) {
  int Value = 0;
  std::promise<void> Start;
  const std::future<void> Started = Start.get_future();
  std::latch Done(1);
  const std::jthread Worker([&] {
    Started.wait();
    ++Value;
    Done.count_down();
  });
  Value = 1;
  Start.set_value();
  Done.wait();
  EXPECT_EQ(Value, 2);
}

TEST(Counter, DISABLED_NeverRuns) { std::abort(); }

TEST(Counter, Adds) {
  std::atomic<int> Total = 0;
  std::thread Other([&] { Total = Total + 1; });
  Total = Total + 1;
  Other.join();
  EXPECT_EQ(Total, 2);
}

// A report names the running GoogleTest test, and that test alone fails.
// REQUIRES: googletest
// RUN: %rwcxx -g %s -lgtest_main -lgtest -o %t
// RUN: rm -f %t.json
// RUN: env RACEWINDOW_OPTIONS="json='%t.json'" %exits 66 %t 2>&1 | FileCheck %s
// RUN: %exits 66 %racewindow report %t.json | FileCheck %s --check-prefix=MERGED
// RUN: %t --gtest_filter=-*Races
#include "Inputs/race.h"

#include <gtest/gtest.h>

int Total;
void add() { ++Total; }

TEST(Counter, StartsAtZero) { EXPECT_EQ(Total, 0); }
TEST(Counter, DISABLED_IsSkipped) {}
TEST(Counter, Races) { race(add, add); }
TEST(Counter, AddsAlone) { add(); }

// CHECK: RaceWindow: data race on 'Total'
// CHECK-NEXT: During test Counter.Races
// CHECK: RaceWindow made a report during this test.
// CHECK: [  FAILED  ] Counter.Races
// CHECK: [  PASSED  ] 2 tests.
// CHECK: 1 FAILED TEST

// MERGED: Seen once, in Counter.Races

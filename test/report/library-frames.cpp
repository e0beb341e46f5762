// Races inside the standard library go by the user's lines: one report for each
// pair of them, with the library's frames folded.
// RUN: %rwcxx -g -O0 %s -o %t
// RUN: %exits 66 %t 2>&1 | FileCheck %s --implicit-check-not=SUMMARY
// RUN: env RACEWINDOW_OPTIONS=fold_frames=0 %exits 66 %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ALL --implicit-check-not="library frames"
#include "Inputs/race.h"

#include <vector>

std::vector<int> Orders;
std::vector<int> Refunds;

void addOrder() { Orders.push_back(1); }
void addRefund() { Refunds.push_back(1); }

int main() {
  race(addOrder, addOrder);
  race(addRefund, addRefund);
}

// CHECK: #0 {{.*}} /usr/include/c++/
// CHECK: library frames)
// CHECK-NEXT: addOrder()
// CHECK: SUMMARY: RaceWindow: data race {{.*}}frames.cpp:14 in addOrder()
// CHECK: SUMMARY: RaceWindow: data race {{.*}}frames.cpp:15 in addRefund()

// ALL: #1 {{.*}}std::vector

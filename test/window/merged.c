// The window rule and traces say once that they met merged code, and only then.
//
// RUN: %rwcc -O2 %s -o %t
// RUN: env RACEWINDOW_OPTIONS='rule=window trace=%t.csv' %t 2>&1 | FileCheck %s
// RUN: %racewindow trace %t.csv 2>&1 | FileCheck %s
//
// RUN: env RACEWINDOW_ALL_ACCESSES=1 %rwcc -O2 %s -o %t
// RUN: env RACEWINDOW_OPTIONS='rule=window trace=%t.csv' %t 2>&1 | count 0
// RUN: %racewindow trace %t.csv 2>&1 | count 0
//
// CHECK: warning: {{.*}} merged, {{.*}} RACEWINDOW_ALL_ACCESSES=1
// CHECK-NOT: warning
int Numbers[1000];

__attribute__((noinline)) void raiseAll(int Count) {
  for (int I = 0; I < Count; ++I)
    Numbers[I] += I;
}

int main(int Count, char **Words) {
  raiseAll(1000 / Count);
  raiseAll(1000 / Count);
}

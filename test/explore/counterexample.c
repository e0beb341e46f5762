// A counterexample has a column for each thread, the line of each step, and its
// preemptions marked. The same steps go into the json= finding.
// RUN: %rwcc -g -O1 %s -o %t && rm -f %t.json
// RUN: env RACEWINDOW_OPTIONS=json=%t.json %exits 66 %explore 1000 --strategy icb -- %t 2>&1 \
// RUN:   | FileCheck %s --strict-whitespace
// RUN: FileCheck %s --check-prefix=JSON < %t.json
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

atomic_int total;

static void *add(void *unused) {
  const int seen = total;
  total = seen + 1;
  return unused;
}

int main(void) {
  pthread_t a, b;
  pthread_create(&a, NULL, add, NULL);
  pthread_create(&b, NULL, add, NULL);
  pthread_join(a, NULL);
  pthread_join(b, NULL);
  assert(total == 2);
}

// CHECK: RaceWindow: assertion failure: total == 2
// CHECK: SUMMARY: RaceWindow: assertion failure {{.*}}counterexample.c:25 in main
// CHECK: {{^}}  step  main thread        thread 1           thread 2           source
// CHECK: {{^}}     1  create thread 1                                          counterexample.c:21
// CHECK: {{^ +[0-9]+}}                     load 'total' = 0                      counterexample.c:14
// CHECK-NEXT: -- preemption: thread 1 could have gone on --
// CHECK: {{^ +[0-9]+}}                                        store 'total' = 1  counterexample.c:15
// CHECK: {{^ +[0-9]+}}                     store 'total' = 1                     counterexample.c:15
// CHECK: {{^ +[0-9]+}}  load 'total' = 1                                         counterexample.c:25
// CHECK: explore: to see it again, run: racewindow replay
// CHECK-NEXT: explore: failed at schedule {{[0-9]+}} (1 preemptions)

// JSON: "assertion failure"{{.*}}"create thread 1"{{.*}}"preemption":true
// JSON-NOT: assertion

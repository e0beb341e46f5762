// A finding of explore reaches the json file once, with its waits and steps.
// RUN: rm -rf %t && mkdir %t && cd %t && %rwcc -g -O1 %s -o program
// RUN: env RACEWINDOW_OPTIONS=json=found.jsonl %exits 66 %racewindow explore --jobs 1 -- ./program
// RUN: count 1 < found.jsonl
// RUN: %exits 66 %racewindow report found.jsonl --format html | FileCheck %s
// CHECK: Who waits for whom
// CHECK-DAG: wants &apos;Left&apos;
// CHECK-DAG: wants &apos;Right&apos;
// CHECK: The schedule
// CHECK: <b>lock &apos;{{Left|Right}}&apos;</b> <span class=note>schedule.c:
// CHECK: class=preemption
#include <pthread.h>

pthread_mutex_t Left = PTHREAD_MUTEX_INITIALIZER;
pthread_mutex_t Right = PTHREAD_MUTEX_INITIALIZER;

static void *take_both(void *First) {
  pthread_mutex_lock(First);
  pthread_mutex_lock(First == &Left ? &Right : &Left);
  pthread_mutex_unlock(&Left);
  pthread_mutex_unlock(&Right);
  return 0;
}

int main(void) {
  pthread_t Other;
  pthread_create(&Other, 0, take_both, &Right);
  take_both(&Left);
  pthread_join(Other, 0);
}

// Shards and jobs divide one search, a seed fixes it, and Ctrl-C ends it
// cleanly.
// RUN: %rwcc -g -O1 %s -o %t && rm -rf %t.d && mkdir %t.d && cd %t.d
// RUN: %python %S/Inputs/scale.py %racewindow %t
#include "scenarios.h"

static atomic_long order;

static void sign_twice(long me) {
  for (int i = 0; i < 2; i++) {
    const long position = atomic_fetch_add(&order, 1L << 32) >> 32;
    order += (me + 1) << (4 * position);
  }
}

SCENARIO(logs_order) {
  COPIES(scenario_size, sign_twice);
  FILE *log = fopen("orders", "a");
  fprintf(log, "%lx\n", order & 0xffffffff);
  fclose(log);
}

// fputc's short cut loses no character, and keeps its checks and its order.
// RUN: %rwcc -g -O1 %s -o %t
// RUN: %t mixed 2>&1 | count 0
// RUN: %t relayed 0 2>&1 | count 0
// RUN: %exits 66 %t relayed 1 2>&1 | FileCheck %s --check-prefix=LATE
// RUN: %exits 66 %t closed 2>&1 | FileCheck %s --check-prefix=CLOSED
// LATE: data race on 'Late'
// CLOSED: SUMMARY: RaceWindow: data race
#include "scenarios.h"
#include "turns.h"

#include <unistd.h>

enum { Count = 100000 };
FILE *Stream;
int Pipe[2];
volatile int Learned, Early, Late;
atomic_int IsLearned;

static void putMany(long Me) {
  for (int I = 0; I < Count; ++I)
    if (Me == 2)
      assert(fprintf(Stream, "%s%.0d", "\2", 0) == 1);
    else
      assert(fputc(256 + Me, Stream) == Me);
}

SCENARIO(mixed) {
  int Counts[4] = {0};
  Stream = tmpfile();
  putMany(3);
  COPIES(3, putMany);
  rewind(Stream);
  for (int Letter; (Letter = fgetc(Stream)) != EOF;)
    ++Counts[Letter];
  for (int I = 0; I < 4; ++I)
    assert(Counts[I] == Count);
}

static void putSome(void) {
  for (int I = 0; I < 10; ++I)
    fputc('x', Stream);
}

static void teach(long Me) {
  Learned = 1;
  IsLearned = 1;
}

static void putWithoutFlushing(long Me) {
  putSome();
  while (!IsLearned)
    sched_yield();
  putSome();
  Early = 1;
  putSome();
  Late = 1;
  pass_turn();
}

static void flushAndRead(long Me) {
  char Letters[64];
  await_turn(1);
  fflush(Stream);
  assert(read(Pipe[0], Letters, sizeof Letters) == 30);
  assert(Learned && Early && (!scenario_size || Late));
}

SCENARIO(relayed) {
  assert(pipe(Pipe) == 0);
  Stream = fdopen(Pipe[1], "w");
  TOGETHER(putWithoutFlushing, flushAndRead, teach);
}

static void putAfterRelease(long Me) {
  putSome();
  IsLearned = 1;
  putSome();
  pass_turn();
}

static void closeStream(long Me) {
  await_turn(1);
  assert(IsLearned);
  fclose(Stream);
}

SCENARIO(closed) {
  Stream = tmpfile();
  TOGETHER(putAfterRelease, closeStream);
}

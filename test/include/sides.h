// Runs two pieces of code one after the other in two threads, and checks
// whether that made a report. Standard error must go to a file, which reports
// lengthen.
#ifndef RACEWINDOW_TEST_SIDES_H
#define RACEWINDOW_TEST_SIDES_H

#include "turns.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>

using Side = void (*)();

/// Runs before each pair, in the main thread.
static Side SetUp = [] {};

static long reportedBytes() {
  struct stat Log;
  fstat(2, &Log);
  return Log.st_size;
}

static bool isReported(Side First, Side Second, bool Ordered) {
  static int Turns;
  SetUp();
  const long Before = reportedBytes();
  pthread_t Other;
  const auto Run = [](void *Code) -> void * {
    reinterpret_cast<Side>(Code)();
    pass_turn();
    return nullptr;
  };
  pthread_create(&Other, nullptr, Run, reinterpret_cast<void *>(First));
  await_turn(++Turns);
  if (Ordered)
    pthread_join(Other, nullptr);
  Second();
  if (!Ordered)
    pthread_join(Other, nullptr);
  return reportedBytes() != Before;
}

static void expect(bool Holds, const char *Otherwise = "failed",
                   int Line = __builtin_LINE()) {
  if (!Holds)
    printf("line %d: %s\n", Line, Otherwise);
}

/// Statements with a comma outside parentheses need parentheses of their own.
#define SILENT(First, Second)                                                  \
  expect(!isReported([] { First; }, [] { Second; }, false), "false report")

/// Also checks that the same code is silent when a join orders it.
#define RACES(First, Second)                                                   \
  do {                                                                         \
    const Side Earlier = [] { First; }, Later = [] { Second; };                \
    expect(!isReported(Earlier, Later, true), "reported although ordered");    \
    expect(isReported(Earlier, Later, false), "missed");                       \
  } while (0)

/// Touch one byte and leave it as it is.
#define LOAD(Byte) (void)*(volatile char *)&(Byte)
#define STORE(Byte) *(volatile char *)&(Byte) = *(volatile char *)&(Byte)

/// The call's reads or writes of Bytes end with the one at Last.
#define READS(Call, Bytes, Last)                                               \
  SILENT(Call, LOAD((Bytes)[Last]));                                           \
  SILENT(Call, STORE((Bytes)[(Last) + 1]));                                    \
  RACES(Call, STORE((Bytes)[Last]))
#define WRITES(Call, Bytes, Last)                                              \
  SILENT(Call, LOAD((Bytes)[(Last) + 1]));                                     \
  RACES(Call, LOAD((Bytes)[Last]))

#endif

// Plain accesses and calls, which the pass instruments inline.
#include "cases.h"

enum { Words = 4096, Depth = 20000 };

static long Array[Words];

REPEAT("store", store, 20000000, Array[I % Words] = I; ESCAPE(Array))
REPEAT("load", load, 20000000, long Value = Array[I % Words]; HIDE(Value);
       ESCAPE(Array))

CASE("load-2-threads", loadInTwo, 20000000) { return inThreads(2, load, Size); }

CASE("array-sweep", sweep, 5000) {
  for (long Round = 0; Round < Size; ++Round) {
    for (long I = 0; I < Words; ++I)
      Array[I] += I;
    ESCAPE(Array);
  }
  return Size * Words;
}

__attribute__((noinline)) static void descend(long *Parent, long Levels) {
  long Local = *Parent + 1;
  ESCAPE(&Local);
  if (Levels > 1)
    descend(&Local, Levels - 1);
  *Parent = Local;
}

REPEAT("call", call, 5000000, descend(Array, 1))

CASE("deep-recursion", recurse, 200) {
  for (long I = 0; I < Size; ++I)
    descend(Array, Depth);
  return Size * Depth;
}

enum { Channels = 3 };
static short Pixels[300000];

/// Updates every third element, between those of the other threads.
static long updateChannel(long Size) {
  static long Started;
  for (long I = __atomic_fetch_add(&Started, 1, __ATOMIC_RELAXED); I < Size;
       I += Channels)
    Pixels[I] += (short)(I & 127);
  ESCAPE(Pixels);
  return Size / Channels;
}

CASE("interleaved-strides", interleave, 300000) {
  REQUIRE(Size <= (long)(sizeof Pixels / sizeof *Pixels));
  return inThreads(Channels, updateChannel, Size);
}

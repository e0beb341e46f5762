#include "detect/Log.h"

#include "detect/Scope.h"

namespace racewindow {

// LapEnd is odd while the indices go back, and then the lap counts as full.

uint64_t endOf(const FastState &State) {
  for (;;) {
    const uint64_t LapEnd = loadShared(State.LapEnd);
    const int64_t Index =
        std::max(loadShared(State.Index), loadShared(State.Reached));
    if (LapEnd == loadShared(State.LapEnd))
      return LapEnd % 2 ? LapEnd - 1 : LapEnd + Index - abi::RingSlack;
  }
}

void startLap(FastState &State, uint64_t LapEnd) {
  storeShared(State.LapEnd, State.LapEnd | 1);
  storeShared(State.Index, abi::RingSlack - State.RingWords);
  storeShared(State.Reached, abi::RingSlack - State.RingWords);
  storeShared(State.LapEnd, LapEnd);
}

[[clang::preserve_most, gnu::noinline]] static void wrapRing(FastState &State) {
  // No signal handler may jump away from the middle of this.
  const RuntimeScope Scope;
  for (int64_t Index = State.Reached; Index < abi::RingSlack; ++Index)
    storeShared(wordAtIndex(State, Index), abi::IgnoredTag);
  startLap(State, State.LapEnd + State.RingWords);
}

[[clang::preserve_most]] void wrapLog(FastState &State) {
  if (isLogging(State)) [[clang::musttail]]
    return wrapRing(State);
  // Threads may share a closed state, so its index always starts over at 0.
  State.Index = 0;
}

void endAbandonedRun(FastState &State) {
  if (State.Reached <= State.Index)
    return;
  if (State.Reached >= 0)
    wrapLog(State);
  else
    storeShared(State.Index, State.Reached);
}

} // namespace racewindow

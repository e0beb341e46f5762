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

RW_INLINE static void moveToLap(FastState &State, uint64_t LapEnd) {
  storeShared(State.LapEnd, State.LapEnd | 1);
  storeShared(State.Index, abi::RingSlack - State.RingWords);
  storeShared(State.Reached, abi::RingSlack - State.RingWords);
  storeShared(State.LapEnd, LapEnd);
}

void startLap(FastState &State, uint64_t LapEnd) { moveToLap(State, LapEnd); }

RW_INLINE static void wrap(FastState &State) {
  // Threads may share a closed state, so its index always starts over at 0.
  if (!isLogging(State)) {
    State.Index = 0;
    return;
  }
  for (int64_t Index = State.Reached; Index < abi::RingSlack; ++Index)
    storeShared(wordAtIndex(State, Index), abi::IgnoredTag);
  moveToLap(State, (State.LapEnd & ~uint64_t{1}) + State.RingWords);
}

[[clang::preserve_most]] void wrapLog(FastState &State) { wrap(State); }

[[clang::preserve_most]] void wrapOwnLog() { wrap(*__racewindow_state); }

} // namespace racewindow

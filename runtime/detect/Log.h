// The words of a thread's log, and how the runtime appends them. Inline code
// appends the others, as abi/Abi.h describes.
#ifndef RACEWINDOW_DETECT_LOG_H
#define RACEWINDOW_DETECT_LOG_H

#include "detect/Record.h"

#include <array>

namespace racewindow {

using abi::FastState;
using abi::logWord;

/// The thread's time changed. Payload: the time of the words before this one.
constexpr uint64_t TimeTag = 3;

/// The held locks changed. Payload: the old LockSetId above the new one.
constexpr uint64_t LocksTag = 4;

/// An access made known by a call takes two words and stays within one page.
/// The first is tagged FirstSizeTag + size - 1 and holds the caller; the second
/// is tagged FirstKindTag + kind and holds the address.
constexpr uint64_t FirstKindTag = 8;
constexpr uint64_t FirstSizeTag = 16;

/// Each hot site has a tag of its own. Payload: the address of its lowest byte.
constexpr uint64_t FirstSiteTag = FirstSizeTag + PageSize;
constexpr uint64_t TagCount = uint64_t{1} << abi::TagBits;

constexpr uint64_t tagOf(uint64_t Word) { return Word % TagCount; }
constexpr uint64_t payloadOf(uint64_t Word) { return Word >> abi::TagBits; }

/// Whether the current thread's accesses go to its log, as opposed to a signal
/// handler's or those that are ignored.
RW_INLINE bool isLogging(const FastState &State) { return State.GateMask != 0; }

RW_INLINE uint64_t &wordAtIndex(FastState &State, int64_t Index) {
  return reinterpret_cast<uint64_t *>(&State)[Index - abi::RingSlack];
}

/// Whether the newest word is that of a hot site at this address. It is not if
/// the site was cold just then, or the caller held another state.
RW_INLINE bool isLastInLog(FastState &State, Address At) {
  const uint64_t Word = wordAtIndex(State, State.Reached - 1);
  return Word - logWord(At, FirstSiteTag) < TagCount - FirstSiteTag;
}

// A position counts the words of all laps. The last few of a lap are ignored
// ones, unless a run happens to fill them.

RW_INLINE uint64_t &wordAt(FastState &State, uint64_t Position) {
  return reinterpret_cast<uint64_t *>(
      &State)[static_cast<int64_t>(Position) | -int64_t{State.RingWords}];
}

/// The position after the newest word. Any thread may ask.
uint64_t endOf(const FastState &State);

/// The oldest position that is safe to read if the log ends at \p End. Its
/// owner writes a run of words before it moves the index.
inline uint64_t oldestPosition(const FastState &State, uint64_t End) {
  return End - std::min<uint64_t>(End, State.RingWords - abi::RingSlack);
}

inline uint64_t oldestPosition(const FastState &State) {
  return oldestPosition(State, endOf(State));
}

/// Moves the indices to the start of the lap that ends at \p LapEnd, a multiple
/// of the ring's size.
void startLap(FastState &State, uint64_t LapEnd);

/// Fills the lap from Reached on with ignored words, and starts the next.
[[clang::preserve_most]] void
wrapLog(FastState &State) asm("racewindowWrapLog");

/// Ends the run of words that a jump out of a signal handler has cut short.
void endAbandonedRun(FastState &State);

template <size_t Count>
RW_INLINE void appendWords(FastState &State,
                           const std::array<uint64_t, Count> &Words) {
  static_assert(Count <= abi::RingSlack - abi::LongestRun);
  int64_t Index = State.Index;
  if (Index >= 0) [[unlikely]] {
    State.Reached = Index;
    wrapLog(State);
    Index = State.Index;
  }
  for (const uint64_t Word : Words)
    wordAtIndex(State, Index++) = Word;
  storeShared(State.Index, Index);
  storeShared(State.Reached, Index);
}

RW_INLINE void append(FastState &State, uint64_t Word) {
  appendWords<1>(State, {Word});
}

RW_INLINE void appendAccess(FastState &State, Pc Caller, Address At,
                            size_t Size, AccessKind Kind) {
  appendWords<2>(State,
                 {logWord(Caller, FirstSizeTag + Size - 1),
                  logWord(At, FirstKindTag + static_cast<uint64_t>(Kind))});
}

} // namespace racewindow

#endif

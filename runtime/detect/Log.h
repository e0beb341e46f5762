// The words of a thread's log, and how the runtime appends them. Inline code
// appends the others, as abi/Abi.h describes.
#ifndef RACEWINDOW_DETECT_LOG_H
#define RACEWINDOW_DETECT_LOG_H

#include "detect/Record.h"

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

RW_INLINE uint64_t &wordAt(FastState &State, uint64_t Position) {
  return reinterpret_cast<uint64_t *>(
      &State)[static_cast<int64_t>(Position | State.RingMask)];
}

inline uint64_t ringWords(const FastState &State) { return -State.RingMask; }

/// The oldest position that is safe to read if the log ends at \p End. Its
/// owner writes a pair of words before it moves the position.
inline uint64_t oldestPosition(const FastState &State, uint64_t End) {
  return End - std::min(End, ringWords(State) - 2);
}

inline uint64_t oldestPosition(const FastState &State) {
  return oldestPosition(State, loadShared(State.Position));
}

RW_INLINE void append(FastState &State, uint64_t Word) {
  const uint64_t Position = State.Position;
  wordAt(State, Position) = Word;
  storeShared(State.Position, Position + 1);
}

RW_INLINE void appendAccess(FastState &State, Pc Caller, Address At,
                            size_t Size, AccessKind Kind) {
  const uint64_t Position = State.Position;
  uint64_t &First = wordAt(State, Position);
  uint64_t &Second = wordAt(State, Position + 1);
  First = logWord(Caller, FirstSizeTag + Size - 1);
  Second = logWord(At, FirstKindTag + static_cast<uint64_t>(Kind));
  storeShared(State.Position, Position + 2);
}

} // namespace racewindow

#endif

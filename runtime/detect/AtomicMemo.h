// Lets a hot atomic operation skip the search for its synchronization object.
#ifndef RACEWINDOW_DETECT_ATOMICMEMO_H
#define RACEWINDOW_DETECT_ATOMICMEMO_H

#include "abi/Abi.h"
#include "support/Base.h"

namespace racewindow {

/// Says that a variable has nothing to teach the thread while some word keeps
/// its value. That word changes before any store that could make this untrue.
struct alignas(32) AtomicMemo {
  /// How much of what was released there the thread has taken in. Each implies
  /// those before it, and is enough for a load whose Order is no higher.
  enum class Level : uint8_t {
    Observed = uint8_t(abi::Order::Relaxed), ///< Left for an acquire fence.
    Acquired = uint8_t(abi::Order::SequentiallyConsistent),
    Bare, ///< The variable carries no clock at all.
  };

  static uint64_t keyOf(Address At, size_t Size) {
    return abi::logWord(At, Size);
  }

  /// To be asked after the variable's value is read.
  RW_INLINE bool holds(Address At, size_t Size, Level Needed) const {
    return Key == keyOf(At, Size) && isCurrent() && Has >= Needed;
  }
  RW_INLINE bool isCurrent() const { return loadShared(*Watched) == Seen; }

  uint64_t Key;
  const uint64_t *Watched;
  uint64_t Seen;
  Level Has;
};

/// A signal handler has a closed state, and so neither uses nor keeps memos.
class AtomicMemos {
public:
  RW_INLINE const AtomicMemo &at(Address At) const {
    return Table[indexOf(At)];
  }

  /// The key comes last, for a signal handler may jump away at any point.
  RW_INLINE const AtomicMemo &keep(Address At, const AtomicMemo &New) {
    AtomicMemo &Place = Table[indexOf(At)];
    Place.Key = 0;
    compilerBarrier();
    Place = {0, New.Watched, New.Seen, New.Has};
    compilerBarrier();
    Place.Key = New.Key;
    return Place;
  }

  void clear() {
    for (AtomicMemo &Each : Table)
      Each.Key = 0;
  }

private:
  static constexpr unsigned IndexBits = 8;

  static size_t indexOf(Address At) {
    return static_cast<uint32_t>(At) * 0x9e3779b1U >> (32 - IndexBits);
  }

  AtomicMemo Table[1U << IndexBits];
};

} // namespace racewindow

#endif

#ifndef RACEWINDOW_DETECT_VECTORCLOCK_H
#define RACEWINDOW_DETECT_VECTORCLOCK_H

#include "support/Vector.h"

namespace racewindow {

/// A thread's place in every vector clock. Ended threads give theirs back.
using SlotId = uint32_t;
constexpr unsigned SlotBits = 16;

/// Rises at each release, and at an acquire to above every time acquired. So
/// if one access happens before another thread's, its time is lower. Starts
/// at 1.
using Time = uint64_t;

/// One thread's time, packed with four marks that only granules use. All zero
/// is before everything.
class Epoch {
public:
  static constexpr unsigned TimeShift = SlotBits + 4;

  constexpr Epoch() = default;
  constexpr Epoch(SlotId Slot, Time At) : Bits((At << TimeShift) | Slot) {}

  constexpr SlotId slot() const { return static_cast<uint16_t>(Bits); }
  constexpr Time time() const { return Bits >> TimeShift; }
  constexpr unsigned marks() const { return (Bits >> SlotBits) & 15; }
  constexpr Epoch marked(unsigned More) const {
    Epoch Copy = *this;
    Copy.Bits |= More << SlotBits;
    return Copy;
  }
  constexpr bool operator==(const Epoch &) const = default;

  Epoch loadShared() const {
    Epoch Copy;
    Copy.Bits = racewindow::loadShared(Bits);
    return Copy;
  }
  void storeShared(Epoch New) { racewindow::storeShared(Bits, New.Bits); }
  void compareExchange(Epoch Old, Epoch New) {
    __atomic_compare_exchange_n(&Bits, &Old.Bits, New.Bits, false,
                                __ATOMIC_RELEASE, __ATOMIC_RELAXED);
  }

private:
  uint64_t Bits = 0;
};

constexpr Time MaxTime = UINT64_MAX >> Epoch::TimeShift;

/// No thread has this slot.
constexpr Epoch NeverCovered((SlotId{1} << SlotBits) - 1, MaxTime);

class VectorClock {
public:
  RW_INLINE Time operator[](SlotId Slot) const {
    return Slot < Times.size() ? Times[Slot] : 0;
  }
  RW_INLINE bool covers(Epoch Other) const {
    return (*this)[Other.slot()] >= Other.time();
  }

  /// Gives the clock room for every slot, so that it never moves and any entry
  /// can be read. Only for a new clock that is never assigned or cleared.
  void pin() { Times.reserve(size_t{1} << SlotBits); }
  RW_INLINE bool coversQuickly(Epoch Other) const {
    return Times[Other.slot()] >= Other.time();
  }

  bool empty() const { return Times.empty(); }

  RW_INLINE void set(SlotId Slot, Time At) {
    widen(Slot + 1);
    Times[Slot] = At;
  }

  /// Takes the later of each pair of times. Returns the latest time that it
  /// learned, or 0 if it learned nothing.
  RW_INLINE Time join(const VectorClock &Other) {
    const size_t Size = Other.Times.size();
    widen(Size);
    Time *Mine = Times.data();
    const Time *Theirs = Other.Times.data();
    Time Latest = 0;
    for (size_t I = 0; I < Size; ++I) {
      Latest = std::max(Latest, Theirs[I] > Mine[I] ? Theirs[I] : 0);
      Mine[I] = std::max(Mine[I], Theirs[I]);
    }
    return Latest;
  }

  RW_INLINE void assign(const VectorClock &Other) {
    const size_t Size = Other.Times.size();
    widen(Size);
    Times.truncate(Size);
    Time *Mine = Times.data();
    const Time *Theirs = Other.Times.data();
    for (size_t I = 0; I < Size; ++I)
      Mine[I] = Theirs[I];
  }

  void clear() { Times.clear(); }

private:
  RW_INLINE void widen(size_t Size) {
    if (Times.size() < Size) [[unlikely]] {
      Times.reserve(roundUp(Size, Size > 64 ? 32 : 2));
      Times.resize(Size);
    }
  }

  Vector<Time> Times;
};

} // namespace racewindow

#endif

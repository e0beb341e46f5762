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

/// One thread's time, packed. All zero is before everything. Between the time
/// and the slot are four marks that only granules use.
class Epoch {
public:
  static constexpr unsigned TimeShift = SlotBits + 4;

  constexpr Epoch() = default;
  constexpr Epoch(SlotId Slot, Time At) : Bits((At << TimeShift) | Slot) {}

  constexpr SlotId slot() const { return static_cast<uint16_t>(Bits); }
  constexpr Time time() const { return Bits >> TimeShift; }
  constexpr unsigned marks() const { return (Bits & MarkBits) >> SlotBits; }
  constexpr Epoch marked(uint64_t More) const {
    return Epoch(Bits | (More << SlotBits));
  }
  constexpr Epoch unmarked() const { return Epoch(Bits & ~MarkBits); }

  /// As one word, for a watcher of its changes.
  constexpr const uint64_t &bits() const { return Bits; }
  constexpr bool operator==(const Epoch &) const = default;

  Epoch loadShared() const { return Epoch(racewindow::loadShared(Bits)); }
  void storeShared(Epoch New) { racewindow::storeShared(Bits, New.Bits); }
  bool compareExchange(Epoch Old, Epoch New) {
    return __atomic_compare_exchange_n(&Bits, &Old.Bits, New.Bits, false,
                                       __ATOMIC_RELEASE, __ATOMIC_RELAXED);
  }

private:
  static constexpr uint64_t MarkBits = 15U << SlotBits;

  constexpr explicit Epoch(uint64_t Packed) : Bits(Packed) {}

  uint64_t Bits = 0;
};

constexpr Time MaxTime = (Time{1} << (64 - Epoch::TimeShift)) - 1;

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
    assign({Other.Times.data(), Other.Times.size()});
  }

  /// Like assign, from a clock that another thread may be changing.
  RW_INLINE bool copyIfWithin(const VectorClock &Other,
                              std::span<const Time> Memory) {
    const size_t Size = Other.Times.size();
    compilerBarrier();
    if (Size > Memory.size() || Other.Times.data() != Memory.data())
      return false;
    assign(Memory.first(Size));
    return true;
  }

  void adopt(std::span<Time> Memory) { Times.adopt(Memory); }
  void clear() { Times.clear(); }

private:
  RW_INLINE void assign(std::span<const Time> Theirs) {
    widen(Theirs.size());
    Times.truncate(Theirs.size());
    Time *Mine = Times.data();
    for (size_t I = 0; I < Theirs.size(); ++I)
      Mine[I] = Theirs[I];
  }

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

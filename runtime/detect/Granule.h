// The filter for pages that threads share too closely for gates. It needs no
// lock. Like a gate, it lets only race-free accesses through and leaves them in
// the log; it is FastTrack's pair of epochs (Flanagan and Freund, PLDI 2009),
// but for 16 bytes at once, so a failure proves nothing and leads to the log.
//
// Its stores are plain. Two threads that update a granule at the same instant
// can lose one update, which may hide a race and cannot invent one.
#ifndef RACEWINDOW_DETECT_GRANULE_H
#define RACEWINDOW_DETECT_GRANULE_H

#include "detect/Record.h"
#include "detect/Thread.h"

#include <array>

namespace racewindow {

/// No two blocks from malloc share a granule.
constexpr unsigned GranuleSize = 16;
constexpr unsigned GranulesPerPage = PageSize / GranuleSize;

/// One bit for each four bytes of a granule; kept in an Epoch's marks.
using Quarters = unsigned;
constexpr Quarters AllQuarters = 15;

/// The quarters of the bytes from the first index to the second, both included.
inline constexpr auto QuartersOf = [] {
  std::array<std::array<uint8_t, GranuleSize>, GranuleSize> Table = {};
  for (unsigned First = 0; First < GranuleSize; ++First)
    for (unsigned Last = First; Last < GranuleSize; ++Last)
      Table[First][Last] = (2U << (Last / 4)) - (1U << (First / 4));
  return Table;
}();

/// Threads that use different bytes of a granule make it fail. It is then split
/// into equal parts, each with a Granule of its own.
struct Granule {
  /// Comes after every plain write, and every access before one. NeverCovered
  /// while the granule is left to its records. Marks: the quarters written
  /// atomically since.
  Epoch Written;

  /// Comes after every other access. NeverCovered if they are unordered. Marks:
  /// the quarters that are known not to have been read plainly.
  Epoch Used;

  bool isSplit() const { return Written.loadShared().slot() == SplitSlot; }
  bool isSuspended() const { return Written.loadShared() == NeverCovered; }

  /// A split granule has the address of its parts for a time, and the logarithm
  /// of their size for marks.
  static constexpr SlotId SplitSlot = NeverCovered.slot() - 1;
  static Epoch splitInto(const Granule *Parts, unsigned Shift) {
    return Epoch(SplitSlot, addressOf(Parts) / sizeof(Granule)).marked(Shift);
  }
  static Granule *partsOf(Epoch Split) {
    return pointerTo<Granule>(Split.time() * sizeof(Granule));
  }

  /// Calls `Visit(Granule &, First, Size)` for the parts that have any of the
  /// bytes from \p First to \p Last, or for the granule itself.
  template <typename Visitor>
  RW_INLINE void forEachPart(unsigned First, unsigned Last, Visitor Visit) {
    const Epoch Split = Written.loadShared();
    if (Split.slot() != SplitSlot) [[likely]] {
      Visit(*this, 0, GranuleSize);
      return;
    }
    const unsigned Shift = Split.marks();
    for (unsigned I = First >> Shift; I <= Last >> Shift; ++I)
      Visit(partsOf(Split)[I], I << Shift, 1U << Shift);
  }

  /// Notes an access to the bytes from \p First to \p Last, and returns true if
  /// it cannot race.
  bool admit(const Thread &T, AccessKind Kind, unsigned First, unsigned Last);

  /// MaxTime if it does not know.
  RW_INLINE Time latestUseByOthers(const Thread &T) const {
    if (isSplit())
      return MaxTime;
    const auto TimeOf = [&](Epoch Last) {
      return Last.slot() == T.Now.slot() ? 0 : Last.time();
    };
    return std::max(TimeOf(Written.loadShared()), TimeOf(Used.loadShared()));
  }

  /// Makes the parts no larger than \p PartSize. The page is locked.
  void split(unsigned PartSize);

  /// Leaves it whole and suspended. The page is locked.
  void merge();

  /// Admits a plain access if the granule is whole and, for a read, has no
  /// marks. That is the common case, and needs no offsets.
  RW_INLINE bool admitPlain(const Thread &T, bool IsWrite) {
    const Epoch Write = Written.loadShared();
    if ((!IsWrite && Write.marks()) || !T.covers(Write)) [[unlikely]]
      return false;
    const Epoch Use = Used.loadShared();
    if (IsWrite)
      return overwrite(T, Use, 0);
    if (Use == NeverCovered) [[likely]]
      return true;
    if (Use.marks()) [[unlikely]]
      return false;
    noteUse(T, Use, 0);
    return true;
  }

  /// Like admit, but only if the bytes lie in one part, or the granule is
  /// whole.
  RW_INLINE bool admitNarrow(const Thread &T, AccessKind Kind, unsigned First,
                             unsigned Last) {
    const Epoch Write = Written.loadShared();
    if (T.covers(Write)) [[likely]]
      return admitAfter(Write, T, Kind, QuartersOf[First][Last]);
    return Write.slot() == SplitSlot && !((First ^ Last) >> Write.marks()) &&
           partsOf(Write)[First >> Write.marks()].admitPart(T, Kind);
  }

  /// For a part of a split granule. Its marks are all or none.
  RW_INLINE bool admitPart(const Thread &T, AccessKind Kind) {
    const Epoch Write = Written.loadShared();
    return T.covers(Write) && admitAfter(Write, T, Kind, AllQuarters);
  }

private:
  /// The thread covers \p Write, which is what Written held.
  RW_INLINE bool admitAfter(Epoch Write, const Thread &T, AccessKind Kind,
                            Quarters Touched) {
    const Epoch Use = Used.loadShared();
    if (Kind == AccessKind::AtomicRead && Use.slot() == NeverCovered.slot())
      return true;
    const Quarters Unread = Use == Epoch() ? AllQuarters : Use.marks();
    if (isPlainWrite(Kind) ||
        (Kind == AccessKind::Read && (Touched & Write.marks())) ||
        (Kind == AccessKind::AtomicWrite && (Touched & ~Unread)))
      return overwrite(T, Use, Kind == AccessKind::AtomicWrite ? Touched : 0);
    if (Kind == AccessKind::AtomicWrite && (Touched & ~Write.marks()))
        [[unlikely]]
      Written.compareExchange(Write, Write.marked(Touched));
    noteUse(T, Use, Kind == AccessKind::Read ? Unread & ~Touched : Unread);
    return true;
  }

  /// For an access that must come after all others.
  RW_INLINE bool overwrite(const Thread &T, Epoch Use, Quarters Atomic) {
    if (!T.covers(Use)) [[unlikely]]
      return false;
    Written.storeShared(T.Now.marked(Atomic));
    Used.storeShared({});
    return true;
  }

  RW_INLINE void noteUse(const Thread &T, Epoch Use, Quarters Unread) {
    if (Use == NeverCovered.marked(Unread))
      return;
    if (T.covers(Use)) [[likely]]
      Used.storeShared(T.Now.marked(Unread));
    else
      Used.storeShared(NeverCovered.marked(Unread));
  }
};

/// \p Count is a power of two, up to GranulesPerPage.
Granule *allocateGranules(unsigned Count);
void deallocateGranules(Granule *Array, unsigned Count);

RW_INLINE Granule &granuleAt(Granule *All, Address At) {
  Granule *Found = &All[At % PageSize / GranuleSize];
  // Otherwise the base and the index would each take a register.
  asm("" : "+r"(Found));
  return *Found;
}

/// Granule::admitPlain for a range within one page, given that page's granules.
RW_INLINE bool admitPlainRange(const Thread &T, Granule *All, Address At,
                               size_t Size, bool IsWrite) {
  const Granule *Last = &All[((At % PageSize) + Size - 1) / GranuleSize];
  Granule *Each = &granuleAt(All, At);
  while (Each->admitPlain(T, IsWrite))
    if (++Each > Last)
      return true;
  return false;
}

/// Granule::admit for a range within one page, given that page's granules.
RW_INLINE bool admitRange(const Thread &T, Granule *All, Address At,
                          size_t Size, AccessKind Kind) {
  unsigned First = At % GranuleSize;
  size_t Last = First + Size - 1;
  for (Granule *Each = &granuleAt(All, At);;
       ++Each, First = 0, Last -= GranuleSize) {
    const unsigned End = std::min<size_t>(Last, GranuleSize - 1);
    if ((isAtomic(Kind) || !Each->admitPlain(T, isWrite(Kind))) &&
        !Each->admitNarrow(T, Kind, First, End) &&
        !Each->admit(T, Kind, First, End)) [[unlikely]]
      return false;
    if (Last < GranuleSize)
      return true;
  }
}

} // namespace racewindow

#endif

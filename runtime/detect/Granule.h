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

namespace racewindow {

/// No two blocks from malloc share a granule.
constexpr unsigned GranuleSize = 16;
constexpr unsigned GranulesPerPage = PageSize / GranuleSize;

/// One bit for each four bytes of a granule; kept in an Epoch's marks.
using Quarters = unsigned;
constexpr Quarters AllQuarters = 15;

/// The quarters of the bytes from \p First to \p Last, both included.
constexpr Quarters quartersOf(unsigned First, unsigned Last) {
  return (2U << (Last / 4)) - (1U << (First / 4));
}

struct Granule {
  /// Comes after every plain write, and every access before one. NeverCovered
  /// while the granule is left to its records. Marks: the quarters written
  /// atomically since.
  Epoch Written;

  /// Comes after every other access. NeverCovered if they are unordered. Marks:
  /// the quarters read plainly.
  Epoch Used;

  bool isSuspended() const { return Written.loadShared() == NeverCovered; }

  /// Notes an access and returns true if it cannot race.
  RW_INLINE bool admit(const Thread &T, AccessKind Kind, Quarters Touched) {
    const Epoch Write = Written.loadShared();
    const Epoch Use = Used.loadShared();
    // What races with this access is sure to fail against the write as well.
    if (Write == T.Now && Use == Epoch())
      return true;
    if (!T.Clock.covers(Write)) [[unlikely]]
      return false;
    const bool MeetsOthers =
        isPlainWrite(Kind) ||
        (Kind == AccessKind::Read && (Write.marks() & Touched)) ||
        (Kind == AccessKind::AtomicWrite && (Use.marks() & Touched));
    if (MeetsOthers) {
      if (!T.Clock.covers(Use)) [[unlikely]]
        return false;
      Written.storeShared(T.Now);
      Used.storeShared({});
      return true;
    }
    if (Kind == AccessKind::AtomicWrite && (Touched & ~Write.marks()))
      Written.storeShared(Write.marked(Touched));
    const Epoch Latest =
        (T.Clock.covers(Use) ? T.Now : NeverCovered)
            .marked(Use.marks() | (Kind == AccessKind::Read ? Touched : 0));
    if (Latest != Use)
      Used.storeShared(Latest);
    return true;
  }
};

/// The same for a range within one page, given that page's granules.
RW_INLINE bool admitRange(const Thread &T, Granule *All, Address At,
                          size_t Size, AccessKind Kind) {
  const unsigned Last = (At % PageSize) + Size - 1;
  unsigned From = At % GranuleSize;
  Granule *Each = &All[At % PageSize / GranuleSize];
  for (; Each != &All[Last / GranuleSize]; ++Each, From = 0)
    if (!Each->admit(T, Kind, quartersOf(From, GranuleSize - 1)))
      return false;
  return Each->admit(T, Kind, quartersOf(From, Last % GranuleSize));
}

/// When the object in a granule was allocated, where no record says so. Logged
/// accesses from before then are void.
class Birth {
public:
  constexpr Birth() = default;
  constexpr explicit Birth(Time At) : Bits(At | NoRecordsBit) {}

  Time time() const { return loadShared(Bits) & ~NoRecordsBit; }
  bool mayHaveRecords() const { return !(loadShared(Bits) & NoRecordsBit); }
  void noteRecords() { storeShared(Bits, time()); }
  void storeFrom(Birth New) { storeShared(Bits, New.Bits); }

private:
  static constexpr uint64_t NoRecordsBit = uint64_t{1} << 63;

  uint64_t Bits = 0;
};

} // namespace racewindow

#endif

// Sums up records as a granule.
#ifndef RACEWINDOW_DETECT_DIGEST_H
#define RACEWINDOW_DETECT_DIGEST_H

#include "detect/Granule.h"
#include "detect/Window.h"

namespace racewindow {

/// Some accesses, as one thread sees them.
struct Tally {
  Epoch Latest;
  Quarters Touched = 0;
  bool IsCovered = true;
  bool IsMixed = false; ///< They are from several threads.

  void add(const Tally &More) {
    Touched |= More.Touched;
    IsCovered &= More.IsCovered;
    IsMixed |= More.IsMixed || (Latest.time() && More.Latest.time() &&
                                Latest.slot() != More.Latest.slot());
    if (More.Latest.time() > Latest.time())
      Latest = More.Latest;
  }

  /// An epoch that comes after them all.
  Epoch after(const Thread &T) const {
    if (!IsMixed)
      return Latest;
    return IsCovered ? T.Now : NeverCovered;
  }
};

/// What the records of some bytes within one granule add up to.
class Digest {
public:
  Digest(const Thread &By, const LockedPage &P, Extent Bytes) : T(By) {
    const unsigned Block = Bytes.firstBlock();
    const Mask Wanted = Bytes.bytesIn(Block);
    // A write of all the bytes comes after the records that are older.
    Time Newest = 0;
    forEachRecord(P, Block, [&](Mask Recorded, const Record &Old) {
      if (!(Wanted & ~Recorded) && !Old.isSummary() && isPlainWrite(Old.kind()))
        Newest = std::max(Newest, Old.When.time());
    });
    const unsigned Start = Bytes.Begin % BlockSize / GranuleSize * GranuleSize;
    forEachRecord(P, Block, [&](Mask Recorded, const Record &Old) {
      const bool IsOvertaken = Old.When.time() < Newest &&
                               isPlainWrite(Old.kind()) && T.covers(Old.When);
      if ((Recorded & Wanted) && Old.When.time() && !IsOvertaken)
        add(Old, Bytes.size() < GranuleSize ? UINT16_MAX
                                            : (Recorded & Wanted) >> Start);
    });
    // Plain reads and atomic writes of the same bytes conflict, so the older of
    // the two goes with the writes.
    if (Reads.Touched & AtomicWrites.Touched)
      Writes.add(std::exchange(Reads.Latest.time() < AtomicWrites.Latest.time()
                                   ? Reads
                                   : AtomicWrites,
                               {}));
    for (const Tally &Each : {Reads, AtomicWrites})
      Uses.add(Each);
  }

  bool hasSeveralWriters() const { return Writes.IsMixed; }
  bool coversWrites() const { return Writes.IsCovered; }
  bool coversUses() const { return Uses.IsCovered; }

  void paint(Granule &Onto) const {
    Onto.Used.storeShared(
        Uses.Touched ? Uses.after(T).marked(AllQuarters & ~Reads.Touched)
                     : Epoch());
    const Epoch Written = IsFreed ? NeverCovered : Writes.after(T);
    Onto.Written.storeShared(Written == NeverCovered
                                 ? Written
                                 : Written.marked(AtomicWrites.Touched));
  }

private:
  void add(const Record &Old, uint16_t Bytes) {
    const AccessKind Kind = Old.kind();
    IsFreed |= Kind == AccessKind::Free;
    Tally &Into = isPlainWrite(Kind)         ? Writes
                  : Kind == AccessKind::Read ? Reads
                  : isWrite(Kind)            ? AtomicWrites
                                             : Uses;
    Into.add({Old.When,
              QuartersOf[std::countr_zero(Bytes)][std::bit_width(Bytes) - 1],
              T.covers(Old.When)});
  }

  const Thread &T;
  Tally Writes;
  Tally Reads;
  Tally AtomicWrites;
  Tally Uses;
  bool IsFreed = false;
};

} // namespace racewindow

#endif

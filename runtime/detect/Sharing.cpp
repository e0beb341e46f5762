#include "detect/Sharing.h"

#include "detect/Gates.h"
#include "detect/Window.h"

#include <array>

namespace racewindow {
namespace {

constexpr unsigned GranulesPerBlock = BlockSize / GranuleSize;
constexpr size_t BirthsSize = GranulesPerPage * sizeof(Birth);

// An evicted holder may still be about to store into the old array, so the
// memory is never used for anything else.
SpinLock SpareLock;
Immortal<Vector<Granule *>> Spare;

Granule *takeSpareGranules() {
  const Guard Hold(SpareLock);
  if (Spare->empty())
    return static_cast<Granule *>(allocate(GranulesPerPage * sizeof(Granule)));
  Granule *Taken = Spare->back();
  Spare->pop();
  return Taken;
}

constexpr Extent extentOf(unsigned Index) {
  return Extent::of(size_t{Index} * GranuleSize, GranuleSize);
}

template <typename Visitor> void forEachGranule(Extent Bytes, Visitor Visit) {
  for (unsigned I = Bytes.Begin / GranuleSize; I * GranuleSize < Bytes.End; ++I)
    Visit(I);
}

/// Finds one epoch that comes after several.
class LatestEpoch {
public:
  void add(const Thread &T, Epoch Other) {
    IsCovered &= T.Clock.covers(Other);
    IsMixed |= Latest.time() && Latest.slot() != Other.slot();
    if (Other.time() > Latest.time())
      Latest = Other;
  }

  Epoch get(const Thread &T) const {
    if (!IsMixed)
      return Latest;
    return IsCovered ? T.Now : NeverCovered;
  }

  bool IsCovered = true;
  bool IsMixed = false;

private:
  Epoch Latest;
};

/// What the records of one granule add up to.
struct Digest {
  LatestEpoch Writes;
  LatestEpoch Uses;
  Quarters WrittenAtomically = 0;
  Quarters ReadPlainly = 0;
  bool IsFreed = false;

  void add(const Thread &T, const Record &Old, uint16_t Bytes) {
    if (!Bytes || !Old.When.time())
      return;
    const AccessKind Kind = Old.kind();
    (isPlainWrite(Kind) ? Writes : Uses).add(T, Old.When);
    IsFreed |= Kind == AccessKind::Free;
    const Quarters Touched =
        quartersOf(std::countr_zero(Bytes), std::bit_width(Bytes) - 1);
    if (Kind == AccessKind::Read)
      ReadPlainly |= Touched;
    if (Kind == AccessKind::AtomicWrite)
      WrittenAtomically |= Touched;
  }

  void paint(const Thread &T, Granule &Onto) const {
    const bool IsUsable = Writes.IsCovered && !IsFreed;
    Onto.Used.storeShared(Uses.get(T).marked(ReadPlainly));
    Onto.Written.storeShared(IsUsable ? Writes.get(T).marked(WrittenAtomically)
                                      : NeverCovered);
  }
};

std::array<Digest, GranulesPerBlock>
digest(const Thread &T, const LockedPage &P, unsigned Block) {
  std::array<Digest, GranulesPerBlock> Digests;
  const Mask Written = bytesWrittenAfter(P, Block, Record());
  forEachRecord(P, Block, [&](Mask Bytes, const Record &Old) {
    // Of the writes to a byte only the last counts, unless they raced.
    if ((Bytes & Written) && isPlainWrite(Old.kind()) &&
        T.Clock.covers(Old.When))
      Bytes &= ~bytesWrittenAfter(P, Block, Old);
    for (unsigned I = 0; I < GranulesPerBlock; ++I)
      Digests[I].add(T, Old, Bytes >> (I * GranuleSize));
  });
  return Digests;
}

bool isUniform(const LockedPage &P, unsigned Block) {
  return !((P->BusyBlocks >> Block) & 1) &&
         std::ranges::all_of(P->Spans, [&](const Span &Each) {
           const Mask Bytes = Each.Bytes.bytesIn(Block);
           return Bytes == Each.Bytes.bytesIn(Block - 1) && (!Bytes || !~Bytes);
         });
}

void summarizeHolders(const Thread &T, const LockedPage &P, Extent Bytes,
                      AccessKind Kind) {
  // The fence between the suspension and reading the holders' times.
  fullFence();
  for (const Holder &Each : P->Holders) {
    const Epoch Last = lastUse(Each, P.base());
    if (Kind != AccessKind::Free || !T.Clock.covers(Last))
      remember(P, Bytes, Record::summary(Last, AccessKind::Write, Each.Since));
  }
}

} // namespace

void createGranules(const Thread &T, const LockedPage &P) {
  Granule *Fresh = takeSpareGranules();
  std::array<Digest, GranulesPerBlock> Digests;
  for (unsigned Block = 0; Block < BlocksPerPage; ++Block) {
    if (!Block || ((P->BusyBlocks >> (Block - 1)) & 1) || !isUniform(P, Block))
      Digests = digest(T, P, Block);
    for (unsigned I = 0; I < GranulesPerBlock; ++I)
      Digests[I].paint(T, Fresh[(Block * GranulesPerBlock) + I]);
  }
  if (Birth *Births = P.shared().Births)
    forEachGranule(WholePage, [&](unsigned I) { Births[I].noteRecords(); });
  storeShared(P.shared().Granules, Fresh);
}

void dropGranules(const LockedPage &P) {
  Granule *Old = P.shared().Granules;
  if (!Old)
    return;
  storeShared(P.shared().Granules, nullptr);
  const Guard Hold(SpareLock);
  Spare->push(Old);
}

Birth *createBirths(const LockedPage &P) {
  if (!P.shared().Births) {
    auto *Fresh = static_cast<Birth *>(allocate(BirthsSize));
    std::fill_n(Fresh, GranulesPerPage, Birth());
    storeShared(P.shared().Births, Fresh);
  }
  return P.shared().Births;
}

void dropBirths(const LockedPage &P) {
  if (P.shared().Births)
    deallocate(std::exchange(P.shared().Births, nullptr), BirthsSize);
}

bool suspendGranules(const Thread &T, const LockedPage &P, Extent Bytes,
                     AccessKind Kind) {
  const auto [Granules, Births] = P.shared();
  std::optional<Extent> Run;
  bool HasFailed = false;
  forEachGranule(Bytes, [&](unsigned I) {
    if (Births)
      Births[I].noteRecords();
    const Extent Whole = extentOf(I);
    const Extent Part = {std::max(Whole.Begin, Bytes.Begin),
                         std::min(Whole.End, Bytes.End)};
    // An allocation learns from the summaries how late it has to be.
    if (Granules[I].isSuspended() ||
        (Kind != AccessKind::Allocate &&
         admitRange(T, Granules, Part.Begin, Part.size(), Kind)))
      return;
    Granules[I].Written.storeShared(NeverCovered);
    HasFailed = true;
    if (Run && Run->End != Whole.Begin)
      summarizeHolders(T, P, *std::exchange(Run, std::nullopt), Kind);
    Run = {Run ? Run->Begin : Whole.Begin, Whole.End};
  });
  if (Run)
    summarizeHolders(T, P, *Run, Kind);
  return HasFailed;
}

void resumeGranules(const Thread &T, const LockedPage &P, Extent Bytes,
                    AccessKind Kind) {
  Granule *Granules = P.shared().Granules;
  std::array<Digest, GranulesPerBlock> Digests;
  unsigned Digested = BlocksPerPage;
  forEachGranule(Bytes, [&](unsigned I) {
    if (!Granules[I].isSuspended())
      return;
    if (std::exchange(Digested, I / GranulesPerBlock) != I / GranulesPerBlock)
      Digests = digest(T, P, Digested);
    const Digest &Sum = Digests[I % GranulesPerBlock];
    // With a reader's own epoch, a granule may shut out the other readers.
    constexpr unsigned Rarely = 16;
    if (isPlainWrite(Kind)
            ? Sum.Uses.IsCovered
            : !Sum.Writes.IsMixed || ++T.Home->Hesitations % Rarely == 0)
      Sum.paint(T, Granules[I]);
  });
}

Time latestUse(const LockedPage &P, Extent Bytes) {
  Time Latest = 0;
  forEachGranule(Bytes, [&](unsigned I) {
    const Granule &Each = P.shared().Granules[I];
    if (!Each.isSuspended())
      Latest = std::max({Latest, Each.Written.loadShared().time(),
                         Each.Used.loadShared().time()});
  });
  if (Latest < MaxTime)
    return Latest;
  Latest = 0;
  for (const Holder &Each : P->Holders)
    Latest = std::max(Latest, lastUse(Each, P.base()).time());
  return Latest;
}

} // namespace racewindow

#include "detect/Sharing.h"

#include "detect/Gates.h"
#include "detect/Recall.h"
#include "detect/Window.h"

#include <bitset>

namespace racewindow {
namespace {

constexpr size_t BirthsSize = GranulesPerPage * sizeof(Birth);

/// Calls `Visit(Index, First, Last)` for each granule with its part of \p
/// Bytes.
template <typename Visitor> void forEachGranule(Extent Bytes, Visitor Visit) {
  for (unsigned At = Bytes.Begin; At < Bytes.End;
       At = roundUp(At + 1, GranuleSize))
    Visit(At / GranuleSize, At % GranuleSize,
          std::min(At | (GranuleSize - 1), Bytes.End - 1U) % GranuleSize);
}

/// Calls `Visit(Granule &, Extent)` for each part that has any of \p Bytes.
template <typename Visitor>
void forEachPart(const LockedPage &P, Extent Bytes, Visitor Visit) {
  forEachGranule(Bytes, [&](unsigned Index, unsigned First, unsigned Last) {
    P.shared().Granules[Index].forEachPart(
        First, Last, [&](Granule &Part, unsigned Offset, unsigned Size) {
          Visit(Part, Extent::of((Index * GranuleSize) + Offset, Size));
        });
  });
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
                               isPlainWrite(Old.kind()) &&
                               T.Clock.covers(Old.When);
      if ((Recorded & Wanted) && Old.When.time() && !IsOvertaken)
        add(Old, Bytes.size() < GranuleSize ? UINT16_MAX
                                            : (Recorded & Wanted) >> Start);
    });
  }

  bool hasSeveralWriters() const { return Writes.IsMixed; }
  bool coversWrites() const { return Writes.IsCovered; }
  bool coversUses() const { return Uses.IsCovered; }

  void paint(Granule &Onto) const {
    Onto.Used.storeShared(Uses.get(T).marked(ReadPlainly));
    const Epoch Written = IsFreed ? NeverCovered : Writes.get(T);
    Onto.Written.storeShared(
        Written == NeverCovered ? Written : Written.marked(WrittenAtomically));
  }

private:
  void add(const Record &Old, uint16_t Bytes) {
    const AccessKind Kind = Old.kind();
    (isPlainWrite(Kind) ? Writes : Uses).add(T, Old.When);
    IsFreed |= Kind == AccessKind::Free;
    const Quarters Touched =
        QuartersOf[std::countr_zero(Bytes)][std::bit_width(Bytes) - 1];
    if (Kind == AccessKind::Read)
      ReadPlainly |= Touched;
    if (Kind == AccessKind::AtomicWrite)
      WrittenAtomically |= Touched;
  }

  const Thread &T;
  LatestEpoch Writes;
  LatestEpoch Uses;
  Quarters WrittenAtomically = 0;
  Quarters ReadPlainly = 0;
  bool IsFreed = false;
};

/// The granules whose records may differ from those of the granule before.
std::bitset<GranulesPerPage + 2> findEdges(const LockedPage &P) {
  std::bitset<GranulesPerPage + 2> Edges(1);
  const auto MarkEdges = [&](Extent Bytes) {
    for (const unsigned Edge : {Bytes.Begin, Bytes.End})
      Edges[Edge / GranuleSize] =
          Edges[roundUp(Edge, GranuleSize) / GranuleSize] = true;
  };
  for (const Span &Each : P->Spans)
    MarkEdges(Each.Bytes);
  forEachBit(P->BusyBlocks, [&](unsigned Block) {
    for (const Cell &Each : P->Blocks[Block])
      for (Mask Rest = Each.Bytes; Rest; Rest &= ~lowestRun(Rest))
        MarkEdges(Extent::ofRun(Block, lowestRun(Rest)));
  });
  return Edges;
}

void summarizeHolders(const Thread &T, const LockedPage &P, Extent Bytes,
                      AccessKind Kind) {
  // The fence between the suspension and reading the holders' times.
  fullFence();
  for (const Holder &Each : P->Holders) {
    const auto Summarize = [&](AccessKind Strongest, Time Last) {
      if (Last &&
          (Kind != AccessKind::Free || !T.Clock.covers({Each.Slot, Last})))
        rememberInstead(
            P, Bytes,
            Record::summary({Each.Slot, Last}, Strongest, Each.Since));
    };
    const LastUses Last = lastUses(Each, P.base());
    Summarize(AccessKind::Write, Last.Write);
    if (Last.Read > Last.Write)
      Summarize(AccessKind::Read, Last.Read);
  }
}

/// The thread's own epoch comes after several writers, but it shuts out the
/// other readers until they next hear from this thread, which may be never. So
/// now and then the summaries, which claim more than was done, make way for all
/// that the logs hold.
void resumeForReader(const Thread &T, const LockedPage &P, Granule &Part,
                     Extent Bytes, bool HasFailed) {
  const Digest Sum(T, P, Bytes);
  if (!Sum.coversWrites())
    return;
  CoinTosses &Coins = T.Home->Coins;
  if (!Sum.hasSeveralWriters() || (HasFailed && !Coins.allHeads(3))) {
    Sum.paint(Part);
  } else if (Coins.allHeads(5)) {
    while (recallOne(P, Bytes, {}, isPlainWrite)) {
    }
    eraseEmptySummaries(P);
    Digest(T, P, Bytes).paint(Part);
  }
}

} // namespace

void createGranules(const Thread &T, const LockedPage &P) {
  Granule *Fresh = allocateGranules(GranulesPerPage);
  const auto Edges = findEdges(P);
  for (size_t I = 0; I < GranulesPerPage; ++I) {
    if (Edges[I])
      Digest(T, P, Extent::of(I * GranuleSize, GranuleSize)).paint(Fresh[I]);
    else
      Fresh[I] = Fresh[I - 1];
    if (P.shared().Births)
      P.shared().Births[I].noteRecords();
  }
  storeShared(P.shared().Granules, Fresh);
}

void dropGranules(const LockedPage &P) {
  if (Granule *Old = P.shared().Granules) {
    storeShared(P.shared().Granules, nullptr);
    deallocateGranules(Old, GranulesPerPage);
  }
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
  const SharedLinks &Links = P.shared();
  const bool IsUse = Kind != AccessKind::Allocate && Kind != AccessKind::Free;
  std::optional<Extent> Run;
  const auto Suspend = [&](Granule &Part, Extent Own) {
    if (Part.isSuspended())
      return;
    Part.Written.storeShared(NeverCovered);
    if (Run && Run->End != Own.Begin)
      summarizeHolders(T, P, *std::exchange(Run, std::nullopt), Kind);
    Run = {Run ? Run->Begin : Own.Begin, Own.End};
  };
  forEachGranule(Bytes, [&](unsigned Index, unsigned First, unsigned Last) {
    if (Links.Births)
      Links.Births[Index].noteRecords();
    Granule &Each = Links.Granules[Index];
    // An allocation learns from the summaries how late it has to be.
    if (Kind != AccessKind::Allocate && Each.admit(T, Kind, First, Last))
      return;
    if (IsUse)
      Each.split(1U << std::countr_zero(First | (Last + 1)));
    if (!IsUse || !Each.admit(T, Kind, First, Last))
      forEachPart(P,
                  Extent::of((Index * GranuleSize) + First, Last - First + 1),
                  Suspend);
  });
  if (Run)
    summarizeHolders(T, P, *Run, Kind);
  return Run.has_value();
}

void resumeGranules(const Thread &T, const LockedPage &P, Extent Bytes,
                    AccessKind Kind, bool HasFailed) {
  forEachPart(P, Bytes, [&](Granule &Part, Extent Own) {
    if (!Part.isSuspended())
      return;
    if (!isPlainWrite(Kind))
      resumeForReader(T, P, Part, Own, HasFailed);
    else if (const Digest Sum(T, P, Own);
             Sum.coversWrites() && Sum.coversUses())
      Sum.paint(Part);
  });
}

Time latestUse(const Thread &T, const LockedPage &P, Extent Bytes) {
  Time Latest = 0;
  forEachGranule(Bytes, [&](unsigned Index, unsigned, unsigned) {
    Latest = std::max(Latest, P.shared().Granules[Index].latestUseByOthers(T));
  });
  if (Latest < MaxTime)
    return Latest;
  Latest = 0;
  for (const Holder &Each : P->Holders)
    Latest = std::max(Latest, lastUses(Each, P.base()).any());
  return Latest;
}

} // namespace racewindow

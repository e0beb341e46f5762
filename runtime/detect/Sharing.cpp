#include "detect/Sharing.h"

#include "detect/Digest.h"
#include "detect/Keys.h"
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

void noteRecords(const LockedPage &P) {
  if (P.shared().Births)
    for (Birth &Each : std::span(P.shared().Births, GranulesPerPage))
      Each.noteRecords();
}

void summarizeHolders(const Thread &T, const LockedPage &P, Extent Bytes,
                      AccessKind Kind) {
  // The fence between the suspension and reading the holders' times.
  fullFence();
  for (const Holder &Each : P->Holders) {
    const auto Summarize = [&](AccessKind Strongest, Time Last) {
      if (Last && (Kind != AccessKind::Free || !T.covers({Each.Slot, Last})))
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

/// Summaries claim more than was done, and so do granules made from them.
void recallAll(const LockedPage &P) {
  while (recallOne(P, WholePage, {}, [](AccessKind) { return true; })) {
  }
  eraseEmptySummaries(P);
}

bool areSummariesShort(const LockedPage &P) {
  constexpr uint64_t ShortWords = 8192;
  uint64_t Words = 0;
  for (const Span &Each : P->Spans)
    if (Each.Of.isSummary())
      Words += endOf(*slotAt(Each.Of.When.slot()).Log) - Each.Of.since();
  return Words <= ShortWords;
}

/// Settling may spare a page many more searches like those of the last check.
/// Done with the right odds, it costs no more than they have cost by then.
bool isWorthSettling(const Thread &T, const LockedPage &P) {
  constexpr uint64_t WordsForCheck = 256;
  constexpr uint64_t WordsForPainting = 16384;
  uint64_t Cost = WordsForPainting;
  for (const Holder &Each : P->Holders) {
    const FastState &Log = *slotAt(Each.Slot).Log;
    Cost += std::min(endOf(Log) - Each.Since, uint64_t{Log.RingWords});
  }
  const uint64_t Odds = Cost / (T.Home->WordsSearched + WordsForCheck);
  return T.Home->Coins.allHeads(std::bit_width(Odds | 1) + P->Settlings);
}

/// Paints the page's granules anew from all that the logs still hold.
void settle(const Thread &T, const LockedPage &P) {
  // An allocation without the lock must start over, or it would leave records
  // of the old object that are recalled here.
  for (const Holder &Each : P->Holders)
    clearKeys(Each, P.base());
  forEachPart(P, WholePage, [](Granule &Part, Extent) {
    Part.Written.storeShared(NeverCovered);
  });
  // A holder's newest entry may be for an access whose time is not yet noted.
  Vector<uint64_t> Ends;
  for (const Holder &Each : P->Holders)
    Ends.push(endOf(*slotAt(Each.Slot).Log));
  summarizeHolders(T, P, WholePage, AccessKind::Write);
  recallAll(P);
  for (size_t I = 0; I < Ends.size(); ++I)
    P->Holders[I].Since = std::max(P->Holders[I].Since + 1, Ends[I]) - 1;
  noteRecords(P);
  forEachPart(P, WholePage, [&](Granule &Part, Extent Own) {
    Digest(T, P, Own).paint(Part);
  });
}

/// A split granule is slower for good, so it takes a sign that threads write to
/// different bytes. Atomics and many readers fail a granule once, too, and then
/// it is enough to paint it anew.
bool isWorthSplitting(const Thread &T, const Granule &Failed, AccessKind Kind) {
  const Epoch Write = Failed.Written.loadShared();
  const Epoch Use = Failed.Used.loadShared();
  const bool IsPlain = !isAtomic(Kind) && !Write.marks() && !Use.marks();
  return Failed.isSplit() ||
         (IsPlain && (!T.covers(Write) || Use != NeverCovered)) ||
         T.Home->Coins.allHeads(3);
}

/// Whether another thread's newest log entry is for this page. An allocation
/// may have logged a change of time after it.
bool isInTheMiddleOfAccess(const Holder &Sharer, Address PageBase) {
  FastState &Log = *slotAt(Sharer.Slot).Log;
  const uint64_t End = endOf(Log);
  uint64_t Word = loadShared(wordAt(Log, End - 1));
  if (tagOf(Word) == TimeTag)
    Word = loadShared(wordAt(Log, End - 2));
  // The end of a lap may hide the entry.
  return &Log != __racewindow_state &&
         (!Word || payloadOf(Word) + abi::MaxSiteSpan - PageBase <
                       PageSize + abi::MaxSiteSpan);
}

} // namespace

void createGranules(const Thread &T, const LockedPage &P) {
  if (areSummariesShort(P))
    recallAll(P);
  Granule *Fresh =
      P.keptGranules() ? P.keptGranules() : allocateGranules(GranulesPerPage);
  const auto Edges = findEdges(P);
  for (size_t I = 0; I < GranulesPerPage; ++I) {
    if (Edges[I])
      Digest(T, P, Extent::of(I * GranuleSize, GranuleSize)).paint(Fresh[I]);
    else
      Fresh[I] = Fresh[I - 1];
  }
  noteRecords(P);
  storeShared(P.shared().Granules, Fresh);
}

void dropGranules(const LockedPage &P) {
  Granule *Old = P.shared().Granules;
  if (!Old)
    return;
  storeShared(P.shared().Granules, nullptr);
  if (std::ranges::any_of(P->Holders, [&](const Holder &Each) {
        return isInTheMiddleOfAccess(Each, P.base());
      }))
    P.keptGranules() = Old;
  if (!P.keptGranules())
    return deallocateGranules(Old, GranulesPerPage);
  for (Granule &Each : std::span(Old, GranulesPerPage))
    Each.merge();
}

Birth *createBirths(const LockedPage &P) {
  if (!P.shared().Births) {
    auto *Fresh = static_cast<Birth *>(allocate(BirthsSize));
    std::fill_n(Fresh, GranulesPerPage, Birth());
    storeShared(P.shared().Births, Fresh);
  }
  return P.shared().Births;
}

void forgetSharing(const LockedPage &P) {
  dropGranules(P);
  if (P.keptGranules())
    deallocateGranules(std::exchange(P.keptGranules(), nullptr),
                       GranulesPerPage);
  if (P.shared().Births)
    deallocate(std::exchange(P.shared().Births, nullptr), BirthsSize);
}

bool suspendGranules(const Thread &T, const LockedPage &P, Extent Bytes,
                     AccessKind Kind) {
  const SharedLinks &Links = P.shared();
  const bool IsUse = Kind != AccessKind::Allocate && Kind != AccessKind::Free;
  std::optional<Extent> Run;
  const auto Suspend = [&](Granule &Part, Extent Own) {
    // One part may fail for good, after a race, while its neighbours pass.
    if (Part.isSuspended() ||
        (IsUse && Own.size() < GranuleSize && Part.admitPart(T, Kind)))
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
    // Halves part most fields, but not the elements of an array.
    const bool IsFine =
        Each.isSplit() || (Index && Links.Granules[Index - 1].isSplit());
    if (IsUse && isWorthSplitting(T, Each, Kind))
      Each.split(std::max(1U << std::countr_zero(First | (Last + 1)),
                          IsFine ? 1 : GranuleSize / 2));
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
  CoinTosses &Coins = T.Home->Coins;
  const bool IsCleanWrite = Kind == AccessKind::Write && T.Home->Races.empty();
  bool IsImprecise = false;
  bool IsSplit = false;
  forEachPart(P, Bytes, [&](Granule &Part, Extent Own) {
    if (!Part.isSuspended())
      return;
    IsSplit |= Own.size() < GranuleSize;
    if (IsCleanWrite && Bytes.Begin <= Own.Begin && Own.End <= Bytes.End) {
      Part.Used.storeShared({});
      Part.Written.storeShared(T.Now);
      return;
    }
    const Digest Sum(T, P, Own);
    if (!Sum.coversWrites() || (isPlainWrite(Kind) && !Sum.coversUses()))
      return;
    // A reader's own epoch comes after several writers, but it shuts out the
    // other readers until they next hear from this one, which may be never.
    const bool MayShutOut = !isPlainWrite(Kind) && Sum.hasSeveralWriters();
    IsImprecise |= MayShutOut;
    if (!MayShutOut || (HasFailed ? !Coins.allHeads(3) : Coins.allHeads(2)))
      Sum.paint(Part);
  });
  constexpr unsigned MostSettlings = 12;
  // Threads that share one granule falsely are likely to share the next.
  if (((HasFailed && IsSplit) || IsImprecise) && isWorthSettling(T, P)) {
    P->Settlings += P->Settlings < MostSettlings;
    settle(T, P);
  }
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

#include "detect/Recall.h"

#include "detect/Granule.h"
#include "detect/History.h"
#include "detect/Window.h"

#include <array>

namespace racewindow {
namespace {

/// Takes one thread's logged accesses, newest first, and keeps those that no
/// newer one stands in for.
class Collector {
public:
  Collector(const LockedPage &Page, Epoch Newest, Extent Range, Mask Bytes)
      : P(Page), Limit(Newest), Open(Range.blocks()) {
    forEachBit(Open, [&](unsigned Block) {
      Wanted[Block].fill(Range.bytesIn(Block) & Bytes);
    });
  }

  bool take(const LoggedAccess &Access) {
    if (Access.At <= Limit.time())
      keepWantedBytes(Access);
    // A newer access is not this summary's, but an allocation ends the history
    // of its bytes all the same.
    if (Access.At <= Limit.time() || Access.Kind == AccessKind::Allocate)
      forEachBit(Open & Access.Bytes.blocks(),
                 [&](unsigned Block) { satisfy(Block, Access); });
    return Open != 0;
  }

private:
  static constexpr unsigned KindCount = 4;

  static unsigned indexOf(AccessKind Kind) {
    return static_cast<unsigned>(isPlainWrite(Kind) ? AccessKind::Write : Kind);
  }

  void satisfy(unsigned Block, const LoggedAccess &Access) {
    for (unsigned Kind = 0; Kind < KindCount; ++Kind)
      if (subsumes(Access.Kind, AccessKind(Kind)))
        Wanted[Block][Kind] &= ~Access.Bytes.bytesIn(Block);
    if (!Wanted[Block][indexOf(AccessKind::Write)])
      Open &= ~(Mask{1} << Block);
  }

  /// The bytes for which \p Found is void, or the page has a record as good.
  Mask bytesKnown(unsigned Block, const Record &Found) const {
    Mask Known = bytesWrittenAfter(P, Block, Found);
    if (const Birth *Births = P.shared().Births)
      for (unsigned At = 0; At < BlockSize; At += GranuleSize)
        if (Births[((Block * BlockSize) + At) / GranuleSize].time() >
            Found.When.time())
          Known |= bitRun(At, GranuleSize);
    forEachRecord(P, Block, [&](Mask Bytes, const Record &Other) {
      if (!Other.isSummary() && Other.When.slot() == Found.When.slot() &&
          Other.When.time() >= Found.When.time() &&
          subsumes(Other.kind(), Found.kind()))
        Known |= Bytes;
    });
    return Known;
  }

  void keepWantedBytes(const LoggedAccess &Access) {
    std::optional<Record> Found;
    std::optional<Extent> Run;
    forEachBit(Open & Access.Bytes.blocks(), [&](unsigned Block) {
      Mask Bytes =
          Access.Bytes.bytesIn(Block) & Wanted[Block][indexOf(Access.Kind)];
      if (!Bytes)
        return;
      // The rest of the stack is rebuilt only if it comes to a report.
      if (!Found)
        Found = Record::access({Limit.slot(), Access.At}, Access.Kind,
                               Access.Site ? extendChain(LostChain, Access.Site)
                                           : EmptyChain,
                               LostChain, Access.Size);
      for (Bytes &= ~bytesKnown(Block, *Found); Bytes;
           Bytes &= ~lowestRun(Bytes)) {
        const Extent Next = Extent::ofRun(Block, lowestRun(Bytes));
        if (Run && Run->End != Next.Begin)
          rememberInstead(P, *std::exchange(Run, std::nullopt), *Found);
        Run = {Run ? Run->Begin : Next.Begin, Next.End};
      }
    });
    if (Run && Found)
      rememberInstead(P, *Run, *Found);
  }

  const LockedPage &P;
  Epoch Limit;
  Mask Open; ///< The blocks of which some byte is still wanted.
  std::array<Mask, KindCount> Wanted[BlocksPerPage];
};

} // namespace

void recall(const LockedPage &P, Record &Summary, Time Known, Extent Range,
            Mask Bytes) {
  const SlotId Of = Summary.When.slot();
  const Extent Asked =
      Bytes == ~Mask{0} ? Range : Extent::ofRun(Range.firstBlock(), Bytes);
  const HistoryQuery Query = {Of,    P.base(),           Asked, Summary.since(),
                              Known, Summary.When.time()};
  Collector Accesses(P, Summary.When, Range, Bytes);
  Summary.When = Epoch(Of, Known);
  searchHistory(
      Query, [&](const LoggedAccess &Access) { return Accesses.take(Access); });
}

} // namespace racewindow

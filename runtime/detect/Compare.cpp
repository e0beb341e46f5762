#include "detect/Compare.h"

#include "detect/Observers.h"
#include "detect/Recall.h"
#include "detect/Slot.h"
#include "detect/Window.h"

namespace racewindow {
namespace {

class Comparison {
public:
  Comparison(Thread &By, const LockedPage &Page, Extent Accessed,
             const Record &Access)
      : T(By), P(Page), Bytes(Accessed), New(Access), Kind(Access.kind()) {}

  RW_INLINE bool run() {
    // All recalling comes first, for it needs the records that this replaces.
    while (recallOne(P, Bytes, T.Clock,
                     [&](AccessKind Old) { return conflicts(Kind, Old); })) {
    }
    compareSpans();
    compareCells();
    remember(P, Bytes, New);
    return IsRepeat;
  }

private:
  enum class Verdict : uint8_t { Keep, Replace, Race };

  /// An access is logged before it is checked, and another thread may have
  /// recalled it in between. After a signal, the log's time may lag.
  bool isThisAccess(const Record &Old) const {
    return Old.kind() == Kind && Old.isRecalled() &&
           Old.When == Epoch(T.Now.slot(), T.Home->Log->Time);
  }

  RW_INLINE Verdict judge(const Record &Old) {
    const AccessKind OldKind = Old.kind();
    IsRepeat |= OldKind == Kind || (isAtomic(OldKind) && isAtomic(Kind));
    if (IsObserved) [[unlikely]]
      noteCommunication(Old);
    if (!T.covers(Old.When))
      return conflicts(Kind, OldKind) && !Old.isSilent() ? Verdict::Race
                                                         : Verdict::Keep;
    if (OldKind == AccessKind::Free && !isThisAccess(Old)) [[unlikely]]
      return Verdict::Race;
    return subsumes(Kind, OldKind) ? Verdict::Replace : Verdict::Keep;
  }

  RW_INLINE void compareSpans() {
    for (size_t I = P->Spans.size(); I--;) {
      Span &Old = P->Spans[I];
      if (!Old.Bytes.overlaps(Bytes))
        continue;
      const Verdict Is = judge(Old.Of);
      if (Is == Verdict::Replace && isWorthTrimming(Old)) {
        trimSpan(P, I, Bytes);
      } else if (Is == Verdict::Race) {
        noteRace(Old);
      }
    }
  }

  RW_INLINE void compareCells() {
    for (Mask Rest = P->BusyBlocks & Bytes.blocks(); Rest; Rest &= Rest - 1) {
      const unsigned Block = std::countr_zero(Rest);
      const Mask Accessed = Bytes.bytesIn(Block);
      Vector<Cell> &Cells = P->Blocks[Block];
      for (size_t I = Cells.size(); I--;) {
        Cell &Old = Cells[I];
        if (!(Old.Bytes & Accessed))
          continue;
        const Verdict Is = judge(Old.Of);
        if (Is == Verdict::Replace && !(Old.Bytes &= ~Accessed)) {
          Cells.removeUnordered(I);
        } else if (Is == Verdict::Race) {
          noteRace(Old, Block);
        }
      }
      if (Bytes.size() >= LongAccess)
        closeWindowIfIdle(P, Block);
    }
  }

  /// Short accesses would break a span into crumbs.
  bool isWorthTrimming(const Span &Old) const {
    const bool HasStart = Bytes.Begin <= Old.Bytes.Begin;
    const bool HasEnd = Bytes.End >= Old.Bytes.End;
    if (Old.Of.isSummary())
      return HasStart && HasEnd;
    return HasStart || HasEnd || Bytes.size() >= LongAccess;
  }

  [[gnu::noinline]] void noteRace(const Span &Old) {
    for (Mask Rest = Old.Bytes.blocks() & Bytes.blocks(); Rest;
         Rest &= Rest - 1) {
      const unsigned Block = std::countr_zero(Rest);
      const Mask Disputed = Old.Bytes.bytesIn(Block) & Bytes.bytesIn(Block) &
                            ~bytesOvertaken(Old, Block);
      if (Disputed) {
        T.Home->Races.push({Old.Of, addressIn(Block, Disputed), Old.Bytes});
        return;
      }
    }
  }

  /// A write that did not trim the span races with this access as well, and is
  /// the better one to name. A write that raced with the span hides nothing.
  Mask bytesOvertaken(const Span &Old, unsigned Block) const {
    Mask Overtaken = 0;
    forEachRecord(P, Block, [&](Mask Recorded, const Record &Other) {
      if (!Other.isSummary() && isPlainWrite(Other.kind()) &&
          Other.When.time() > Old.Of.When.time() && !T.covers(Other.When))
        Overtaken |= Recorded;
    });
    return Overtaken;
  }

  [[gnu::noinline]] void noteRace(const Cell &Old, unsigned Block) {
    const Mask Disputed = Old.Bytes & Bytes.bytesIn(Block);
    Mask Around = Old.Bytes;
    while (!(lowestRun(Around) & Disputed))
      Around &= ~lowestRun(Around);
    T.Home->Races.push({Old.Of, addressIn(Block, Disputed),
                        Extent::ofRun(Block, lowestRun(Around))});
  }

  [[gnu::noinline]] void noteCommunication(const Record &Old) const {
    if (Old.When.slot() != T.Now.slot() && conflicts(Kind, Old.kind()) &&
        !Old.isSilent())
      notifyCommunication(T, P.base() + Bytes.Begin, chainHead(New.stack()),
                          chainHead(Old.stack()));
  }

  Address addressIn(unsigned Block, Mask Disputed) const {
    return P.base() + Extent::ofRun(Block, lowestRun(Disputed)).Begin;
  }

  Thread &T;
  const LockedPage &P;
  const Extent Bytes;
  const Record &New;
  const AccessKind Kind;
  bool IsRepeat = false;
};

} // namespace

bool compareAndRecord(Thread &T, const LockedPage &P, Extent Bytes,
                      const Record &New) {
  return Comparison(T, P, Bytes, New).run();
}

} // namespace racewindow

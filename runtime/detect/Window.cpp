#include "detect/Window.h"

#include "detect/Slot.h"

namespace racewindow {
namespace {

/// With more spans than this, the short ones become cells.
constexpr size_t MaxSpans = 8;

constexpr size_t WindowsSize = BlocksPerPage * sizeof(Vector<Cell>);

Vector<Cell> &openWindow(const LockedPage &P, unsigned Block) {
  if (!P->Blocks) [[unlikely]] {
    P->Blocks = static_cast<Vector<Cell> *>(allocate(WindowsSize));
    for (unsigned I = 0; I < BlocksPerPage; ++I)
      new (&P->Blocks[I]) Vector<Cell>;
  }
  P->BusyBlocks |= Mask{1} << Block;
  P->Occupied |= Mask{1} << Block;
  return P->Blocks[Block];
}

void rememberInBlock(const LockedPage &P, unsigned Block, Mask Bytes,
                     const Record &New) {
  Vector<Cell> &Cells = openWindow(P, Block);
  for (Cell &Old : Cells) {
    if (Old.Of == New) {
      Old.Bytes |= Bytes;
      return;
    }
  }
  Cells.push({Bytes, New});
}

void rememberAsCells(const LockedPage &P, Extent Bytes, const Record &New) {
  for (unsigned Block = Bytes.firstBlock(); Block <= Bytes.lastBlock(); ++Block)
    rememberInBlock(P, Block, Bytes.bytesIn(Block), New);
}

void turnShortSpansIntoCells(const LockedPage &P) {
  for (size_t I = P->Spans.size(); I--;) {
    if (P->Spans[I].Bytes.size() < LongAccess) {
      rememberAsCells(P, P->Spans[I].Bytes, P->Spans[I].Of);
      P->Spans.removeUnordered(I);
    }
  }
}

bool extendSpan(const LockedPage &P, Extent Bytes, const Record &New) {
  for (Span &Old : P->Spans) {
    if (Old.Of == New && Old.Bytes.Begin <= Bytes.End &&
        Bytes.Begin <= Old.Bytes.End) {
      Old.Bytes = {std::min(Old.Bytes.Begin, Bytes.Begin),
                   std::max(Old.Bytes.End, Bytes.End)};
      return true;
    }
  }
  return false;
}

template <typename Predicate>
RW_INLINE void eraseIf(const LockedPage &P, Extent Bytes, Predicate Matches) {
  for (size_t I = P->Spans.size(); I--;)
    if (P->Spans[I].Bytes.overlaps(Bytes) && Matches(P->Spans[I].Of))
      trimSpan(P, I, Bytes);
  forEachBit(P->BusyBlocks & Bytes.blocks(), [&](unsigned Block) {
    const Mask Erased = Bytes.bytesIn(Block);
    Vector<Cell> &Cells = P->Blocks[Block];
    for (size_t I = Cells.size(); I--;)
      if ((Cells[I].Bytes & Erased) && Matches(Cells[I].Of) &&
          !(Cells[I].Bytes &= ~Erased))
        Cells.removeUnordered(I);
    closeWindowIfIdle(P, Block);
  });
}

} // namespace

void closeWindowIfIdle(const LockedPage &P, unsigned Block) {
  if (!P->Blocks[Block].empty())
    return;
  P->Blocks[Block].reset();
  P->BusyBlocks &= ~(Mask{1} << Block);
  if (!P->BusyBlocks)
    deallocate(std::exchange(P->Blocks, nullptr), WindowsSize);
}

void remember(const LockedPage &P, Extent Bytes, const Record &New) {
  if (P->Blocks && Bytes.size() < LongAccess) {
    rememberAsCells(P, Bytes, New);
  } else {
    P->Occupied |= Bytes.blocks();
    if (!extendSpan(P, Bytes, New))
      P->Spans.push({Bytes, New});
  }
  if (P->Spans.size() > MaxSpans) [[unlikely]]
    turnShortSpansIntoCells(P);
}

void trimSpan(const LockedPage &P, size_t Index, Extent Bytes) {
  Span &Old = P->Spans[Index];
  const Span After = {{Bytes.End, Old.Bytes.End}, Old.Of};
  const bool HasAfter = Bytes.End < Old.Bytes.End;
  if (Old.Bytes.Begin < Bytes.Begin) {
    Old.Bytes.End = Bytes.Begin;
    if (HasAfter)
      P->Spans.push(After);
  } else if (HasAfter) {
    Old = After;
  } else {
    P->Spans.removeUnordered(Index);
  }
}

void rememberInstead(const LockedPage &P, Extent Bytes, const Record &New) {
  eraseIf(P, Bytes, [&](const Record &Old) {
    if (Old.isSummary() != New.isSummary())
      return false;
    const bool IsOwn = Old.When.slot() == New.When.slot();
    if (Old.isSummary())
      return IsOwn && Old.since() == New.since() &&
             subsumes(New.kind(), Old.kind()) &&
             Old.When.time() <= New.When.time();
    return Old.When.time() < New.When.time() &&
           subsumes(New.kind(), Old.kind()) &&
           (IsOwn || isPlainWrite(New.kind()));
  });
  remember(P, Bytes, New);
}

void eraseEmptySummaries(const LockedPage &P) {
  eraseIf(P, WholePage, [](const Record &Old) { return !Old.When.time(); });
}

Time eraseRecords(const Thread &T, const LockedPage &P, Extent Bytes) {
  Time Latest = 0;
  const auto Note = [&](Epoch When) {
    Latest = std::max(Latest, When.time());
    if (When == T.Now || !T.covers(When)) {
      uint64_t &Erasures = slotAt(When.slot()).Erasures;
      storeShared(Erasures, loadShared(Erasures) + 1);
    }
  };
  eraseIf(P, Bytes, [&](const Record &Old) {
    Note(Old.When);
    return true;
  });
  if (P->Spans.size() > MaxSpans) [[unlikely]]
    turnShortSpansIntoCells(P);
  P->Occupied = P->BusyBlocks | P.syncs().Blocks;
  for (const Span &Each : P->Spans)
    P->Occupied |= Each.Bytes.blocks();
  return Latest;
}

Mask bytesWrittenAfter(const LockedPage &P, unsigned Block, const Record &Old) {
  Mask Written = 0;
  forEachRecord(P, Block, [&](Mask Bytes, const Record &Other) {
    if (!Other.isSummary() && isPlainWrite(Other.kind()) &&
        Other.When.time() > Old.When.time())
      Written |= Bytes;
  });
  return Written;
}

} // namespace racewindow

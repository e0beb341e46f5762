#include "detect/Gates.h"

#include "detect/Sharing.h"
#include "detect/Window.h"

namespace racewindow {
namespace {

using Right = Holder::Right;

/// The thread's older summary of the kind merges with the new one, unless an
/// allocation has cut into it. Then it stays while the log has its accesses and
/// the page has room.
void summarize(const LockedPage &P, const Holder &Of, AccessKind Kind,
               Time Last) {
  constexpr size_t CrowdedSpans = 32;
  if (!Last)
    return;
  uint64_t Since = Of.Since;
  for (size_t I = P->Spans.size(); I--;) {
    const Span &Old = P->Spans[I];
    if (!Old.Of.isSummary() || Old.Of.When.slot() != Of.Slot ||
        Old.Of.kind() != Kind)
      continue;
    if (Old.Bytes == WholePage)
      Since = std::min(Since, Old.Of.since());
    if (Old.Bytes == WholePage || P->Spans.size() > CrowdedSpans ||
        Of.Since < oldestPosition(*slotAt(Of.Slot).Log))
      P->Spans.removeUnordered(I);
  }
  remember(P, WholePage, Record::summary({Of.Slot, Last}, Kind, Since));
}

/// Returns the time of the last write.
Time takeWriteRight(const LockedPage &P, const Holder &Of) {
  clearWriteKey(Of, P.base());
  const Time Last = lastUses(Of, P.base()).Write;
  summarize(P, Of, AccessKind::Write, Last);
  return Last;
}

/// Returns the time of the last use.
Time takeAllRights(const LockedPage &P, const Holder &Of) {
  clearKeys(Of, P.base());
  const Time Written = Of.May == Right::Read ? 0 : takeWriteRight(P, Of);
  const Time Read = lastUses(Of, P.base()).Read;
  if (Read > Written)
    summarize(P, Of, AccessKind::Read, Read);
  return std::max(Read, Written);
}

bool coversSpans(const Thread &T, const LockedPage &P, AccessKind Kind) {
  return std::ranges::all_of(P->Spans, [&](const Span &Each) {
    return !conflicts(Kind, Each.Of.kind()) || T.covers(Each.Of.When);
  });
}

bool coversCells(const Thread &T, const LockedPage &P, AccessKind Kind) {
  for (Mask Rest = P->BusyBlocks; Rest; Rest &= Rest - 1)
    for (const Cell &Each : P->Blocks[std::countr_zero(Rest)])
      if (conflicts(Kind, Each.Of.kind()) && !T.covers(Each.Of.When))
        return false;
  return true;
}

bool coversSharers(const Thread &T, const LockedPage &P, AccessKind Kind) {
  return std::ranges::all_of(P->Holders, [&](const Holder &Each) {
    const LastUses Last = lastUses(Each, P.base());
    return T.covers({Each.Slot, isWrite(Kind) ? Last.any() : Last.Write});
  });
}

void hold(const Thread &T, const LockedPage &P, Right May) {
  Holder *Own = findHolder(P, T);
  if (!Own)
    Own = &P->Holders.push(
        {endOf(*T.Home->Log) - 1, static_cast<uint16_t>(T.Now.slot()), May});
  Own->May = May;
  installKeys(T, P, *Own);
}

} // namespace

ClosedGates closeConflictingGates(const Thread &T, const LockedPage &P,
                                  AccessKind Kind) {
  if (P->Holders.empty() || P.isShared() ||
      (!isWrite(Kind) && P->Holders[0].May == Right::Read))
    return {};
  ClosedGates Closed;
  for (size_t I = P->Holders.size(); I--;) {
    Holder &Other = P->Holders[I];
    if (Other.Slot == T.Now.slot())
      continue;
    Closed.Sample = Other;
    const Time Last =
        isWrite(Kind) ? takeAllRights(P, Other) : takeWriteRight(P, Other);
    Closed.IsOrderly &= T.covers({Other.Slot, Last});
    if (isWrite(Kind))
      P->Holders.removeUnordered(I);
    else
      Other.May = Right::Read;
  }
  return Closed;
}

void evictHolders(const LockedPage &P) {
  for (const Holder &Each : P->Holders)
    takeAllRights(P, Each);
  dropGranules(P);
  P->Holders.clear();
}

void dropHolders(const Thread &T, const LockedPage &P) {
  for (size_t I = P->Holders.size(); I--;) {
    Holder &Each = P->Holders[I];
    if (Each.Slot == T.Now.slot() && Each.May == Right::Write) {
      Each.Since = endOf(*T.Home->Log);
    } else {
      clearKeys(Each, P.base());
      P->Holders.removeUnordered(I);
    }
  }
  forgetSharing(P);
  P->Heat = P->Penalty = P->Settlings = 0;
}

void forgetHolders() {
  forEachUsedPiece(0, size_t{1} << AddressBits, [](Address At, size_t) {
    const LockedPage P(At);
    for (const Holder &Each : P->Holders)
      clearKeys(Each, P.base());
    P->Holders.clear();
    dropGranules(P);
    P->Heat = 0;
  });
}

bool openGate(const Thread &T, const LockedPage &P, AccessKind Kind) {
  if ((P.isShared() && !coversSharers(T, P, Kind)) ||
      !coversSpans(T, P, Kind) || !coversCells(T, P, Kind))
    return false;
  if (P.isShared()) {
    evictHolders(P);
    if (!coversSpans(T, P, Kind) || !coversCells(T, P, Kind))
      return false;
  }
  hold(T, P, isWrite(Kind) ? Right::Write : Right::Read);
  return true;
}

void joinSharers(const Thread &T, const LockedPage &P) {
  hold(T, P, Right::Share);
}

} // namespace racewindow

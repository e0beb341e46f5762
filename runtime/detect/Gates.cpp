#include "detect/Gates.h"

#include "detect/Grants.h"
#include "detect/Heat.h"
#include "detect/History.h"
#include "detect/Window.h"

namespace racewindow {
namespace {

using Right = Holder::Right;

/// From this penalty on, a page is shared too closely to wait for gates alone.
constexpr unsigned GrantsPenalty = 3;

/// A page that changes hands in good order climbs no higher than the first.
constexpr unsigned MaxOrderlyPenalty = 9;
constexpr unsigned MaxPenalty = 14;

/// While the exact budget lasts, no page earns a gate with less.
constexpr unsigned BudgetHeat = 64;

abi::Gate &gateOf(const Holder &Of, Address PageBase) {
  return gateAt(*slotAt(Of.Slot).Log, PageBase);
}

/// The exchange is also the fence before the holder's times are read.
void clearKey(uint64_t &Key, Address PageBase) {
  const uint64_t Old = loadShared(Key);
  if (Old == openKey(PageBase) || Old == grantsKey(PageBase))
    __atomic_exchange_n(&Key, 0, __ATOMIC_SEQ_CST);
}

void clearKeys(const Holder &Of, Address PageBase) {
  clearKey(gateOf(Of, PageBase).WriteKey, PageBase);
  clearKey(gateOf(Of, PageBase).ReadKey, PageBase);
}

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
        Of.Since < oldestPosition(loadShared(slotAt(Of.Slot).Log->Position)))
      P->Spans.removeUnordered(I);
  }
  remember(P, WholePage, Record::summary({Of.Slot, Last}, Kind, Since));
}

/// Returns the time of the last write.
Time takeWriteRight(const LockedPage &P, const Holder &Of) {
  abi::Gate &Gate = gateOf(Of, P.base());
  clearKey(Gate.WriteKey, P.base());
  const Time Last = loadShared(Gate.WriteTime);
  summarize(P, Of, AccessKind::Write, Last);
  return Last;
}

/// Returns the time of the last use.
Time takeAllRights(const LockedPage &P, const Holder &Of) {
  const Time Written = Of.May == Right::Read ? 0 : takeWriteRight(P, Of);
  clearKeys(Of, P.base());
  const Time Read = loadShared(gateOf(Of, P.base()).ReadTime);
  if (Read > Written)
    summarize(P, Of, AccessKind::Read, Read);
  return std::max(Read, Written);
}

void penalize(const LockedPage &P, unsigned Steps, unsigned Limit) {
  P->Heat = 0;
  if (P->Penalty < Limit)
    P->Penalty = std::min(P->Penalty + Steps, Limit);
}

bool usesGrants(const LockedPage &P) {
  return !P->Holders.empty() && P->Holders[0].May == Right::Grants;
}

bool coversSpans(const Thread &T, const LockedPage &P, AccessKind Kind) {
  return std::ranges::all_of(P->Spans, [&](const Span &Each) {
    return !conflicts(Kind, Each.Of.kind()) || T.Clock.covers(Each.Of.When);
  });
}

bool coversCells(const Thread &T, const LockedPage &P, AccessKind Kind) {
  for (Mask Rest = P->BusyBlocks; Rest; Rest &= Rest - 1)
    for (const Cell &Each : P->Blocks[std::countr_zero(Rest)])
      if (conflicts(Kind, Each.Of.kind()) && !T.Clock.covers(Each.Of.When))
        return false;
  return true;
}

bool coversGrantUsers(const Thread &T, const LockedPage &P, AccessKind Kind) {
  return std::ranges::all_of(P->Holders, [&](const Holder &Each) {
    const Time Written = loadShared(gateOf(Each, P.base()).WriteTime);
    return T.Clock.covers(isWrite(Kind) ? lastUse(Each, P.base())
                                        : Epoch(Each.Slot, Written));
  });
}

void hold(const Thread &T, const LockedPage &P, Right May) {
  Holder *Own = findHolder(P, T);
  if (!Own)
    Own = &P->Holders.push(
        {T.Home->Log->Position - 1, static_cast<uint16_t>(T.Now.slot()), May});
  Own->May = May;
  installKeys(T, P, *Own);
}

/// The access has already closed the gates that conflict with \p Kind.
bool openGate(const Thread &T, const LockedPage &P, AccessKind Kind) {
  if ((usesGrants(P) && !coversGrantUsers(T, P, Kind)) ||
      !coversSpans(T, P, Kind) || !coversCells(T, P, Kind))
    return false;
  if (usesGrants(P)) {
    evictHolders(P);
    if (!coversSpans(T, P, Kind) || !coversCells(T, P, Kind))
      return false;
  }
  hold(T, P, isWrite(Kind) ? Right::Write : Right::Read);
  return true;
}

} // namespace

Epoch lastUse(const Holder &Of, Address PageBase) {
  const abi::Gate &Gate = gateOf(Of, PageBase);
  return {Of.Slot,
          std::max(loadShared(Gate.ReadTime), loadShared(Gate.WriteTime))};
}

Holder *findHolder(const LockedPage &P, const Thread &T) {
  for (Holder &Each : P->Holders)
    if (Each.Slot == T.Now.slot())
      return &Each;
  return nullptr;
}

void installKeys(const Thread &T, const LockedPage &P, const Holder &Own) {
  abi::Gate &Gate = gateAt(*T.Home->Log, P.base());
  const uint64_t Key =
      Own.May == Right::Grants ? grantsKey(P.base()) : openKey(P.base());
  storeShared(Gate.ReadKey, Key);
  if (Own.May != Right::Read)
    storeShared(Gate.WriteKey, Key);
}

void closeConflictingGates(const Thread &T, const LockedPage &P,
                           AccessKind Kind) {
  if (P->Holders.empty() || usesGrants(P) ||
      (!isWrite(Kind) && P->Holders[0].May == Right::Read))
    return;
  std::optional<Holder> Sample;
  bool IsOrderly = true;
  for (size_t I = P->Holders.size(); I--;) {
    Holder &Other = P->Holders[I];
    if (Other.Slot == T.Now.slot())
      continue;
    Sample = Other;
    const Time Last =
        isWrite(Kind) ? takeAllRights(P, Other) : takeWriteRight(P, Other);
    IsOrderly &= T.Clock.covers({Other.Slot, Last});
    if (isWrite(Kind))
      P->Holders.removeUnordered(I);
    else
      Other.May = Right::Read;
  }
  if (!Sample)
    return;
  if (!IsOrderly)
    penalize(P, 2, MaxPenalty);
  else if (!wasWellUsed(Sample->Slot, P.base(), Sample->Since))
    penalize(P, 1, MaxOrderlyPenalty);
  else if (P->Penalty)
    --P->Penalty;
}

void evictHolders(const LockedPage &P) {
  for (const Holder &Each : P->Holders)
    takeAllRights(P, Each);
  P->Holders.clear();
  dropGrants(P);
}

void dropHolders(const Thread &T, const LockedPage &P) {
  for (size_t I = P->Holders.size(); I--;) {
    Holder &Each = P->Holders[I];
    if (Each.Slot == T.Now.slot() && Each.May == Right::Write) {
      Each.Since = T.Home->Log->Position;
    } else {
      clearKeys(Each, P.base());
      P->Holders.removeUnordered(I);
    }
  }
  dropGrants(P);
  P->Heat = P->Penalty = 0;
}

void forgetHolders() {
  forEachUsedPiece(0, size_t{1} << AddressBits, [](Address At, size_t) {
    const LockedPage P(At);
    for (const Holder &Each : P->Holders)
      clearKeys(Each, P.base());
    P->Holders.clear();
    P->Heat = 0;
  });
}

bool warmPage(const Thread &T, const LockedPage &P, AccessKind Kind,
              unsigned Uses) {
  // Only a run of accesses that one gate, or several read gates, would serve.
  if (P->LastSlot != T.Now.slot() && (isWrite(Kind) || P->LastWasWrite)) {
    if (P->Heat)
      penalize(P, 1, GrantsPenalty);
    P->LastWasWrite = false;
  }
  P->LastSlot = T.Now.slot();
  P->LastWasWrite |= isWrite(Kind);
  P->Heat = std::min<unsigned>(P->Heat + Uses, UINT16_MAX);
  if (P->Heat < std::max(2U << P->Penalty, hasExactBudget() ? BudgetHeat : 0))
    return false;
  // A page that the thread also writes would lose its grants to a read gate.
  if (usesGrants(P) && P->LastWasWrite)
    Kind = AccessKind::Write;
  if (openGate(T, P, isWrite(Kind) ? AccessKind::Write : AccessKind::Read))
    return true;
  penalize(P, 1, MaxPenalty);
  P->LastWasWrite = false;
  return false;
}

bool joinGrants(const Thread &T, const LockedPage &P) {
  if (!usesGrants(P)) {
    // Readers keep their gates from a reader that has yet to earn its own.
    if (P->Penalty < GrantsPenalty || (!P->Holders.empty() && P->Heat))
      return false;
    evictHolders(P);
    createGrants(P);
  }
  hold(T, P, Right::Grants);
  return true;
}

} // namespace racewindow

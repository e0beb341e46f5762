#include "detect/Gates.h"

#include "detect/Heat.h"
#include "detect/History.h"
#include "detect/Sharing.h"
#include "detect/Window.h"

namespace racewindow {
namespace {

using Right = Holder::Right;

/// From this penalty on, a page is shared too closely to wait for gates alone.
constexpr unsigned SharedPenalty = 3;

constexpr unsigned MaxPenalty = 14;

/// A gate that lets this many accesses through has paid for being closed.
constexpr unsigned PayingUses = 1000;

/// While the exact budget lasts, no page earns a gate with less.
constexpr unsigned BudgetHeat = 64;

abi::Gate &gateOf(const Holder &Of, Address PageBase) {
  return gateAt(*slotAt(Of.Slot).Log, PageBase);
}

/// Another page may have taken the entry. The exchange is also the fence before
/// the holder's times are read.
void clearKey(uint64_t &Key, uint64_t Expected) {
  if (loadShared(Key) == Expected)
    __atomic_exchange_n(&Key, 0, __ATOMIC_SEQ_CST);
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
        Of.Since < oldestPosition(*slotAt(Of.Slot).Log))
      P->Spans.removeUnordered(I);
  }
  remember(P, WholePage, Record::summary({Of.Slot, Last}, Kind, Since));
}

/// Returns the time of the last write.
Time takeWriteRight(const LockedPage &P, const Holder &Of) {
  abi::Gate &Gate = gateOf(Of, P.base());
  clearKey(Gate.WriteKey, openKey(P.base()));
  const Time Last = loadShared(Gate.WriteTime);
  summarize(P, Of, AccessKind::Write, Last);
  return Last;
}

/// Returns the time of the last use.
Time takeAllRights(const LockedPage &P, const Holder &Of) {
  clearKeys(Of, P.base());
  const Time Written = Of.May == Right::Read ? 0 : takeWriteRight(P, Of);
  const Time Read = loadShared(gateOf(Of, P.base()).ReadTime);
  if (Read > Written)
    summarize(P, Of, AccessKind::Read, Read);
  return std::max(Read, Written);
}

void penalize(const LockedPage &P, unsigned Steps) {
  P->Heat = 0;
  P->Penalty = std::min(P->Penalty + Steps, MaxPenalty);
}

bool isShared(const LockedPage &P) { return P.shared().Granules; }

/// Counts towards a run of accesses that one gate, or several read gates, would
/// serve, and returns whether the run is long enough.
bool extendRun(const Thread &T, const LockedPage &P, AccessKind Kind) {
  if (P->LastSlot != T.Now.slot() && (isWrite(Kind) || P->LastWasWrite)) {
    penalize(P, P->Heat && !isShared(P));
    P->LastWasWrite = false;
  }
  P->LastSlot = T.Now.slot();
  P->LastWasWrite |= isWrite(Kind);
  P->Heat = std::min<unsigned>(P->Heat + 1, UINT16_MAX);
  return P->Heat >=
         std::max((2U << P->Penalty) >> (isShared(P) ? SharedPenalty + 1 : 0),
                  hasExactBudget() ? BudgetHeat : 0);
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

bool coversSharers(const Thread &T, const LockedPage &P, AccessKind Kind) {
  return std::ranges::all_of(P->Holders, [&](const Holder &Each) {
    const LastUses Last = lastUses(Each, P.base());
    return T.Clock.covers({Each.Slot, isWrite(Kind) ? Last.any() : Last.Write});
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
  if ((isShared(P) && !coversSharers(T, P, Kind)) || !coversSpans(T, P, Kind) ||
      !coversCells(T, P, Kind))
    return false;
  if (isShared(P)) {
    evictHolders(P);
    if (!coversSpans(T, P, Kind) || !coversCells(T, P, Kind))
      return false;
  }
  hold(T, P, isWrite(Kind) ? Right::Write : Right::Read);
  return true;
}

} // namespace

LastUses lastUses(const Holder &Of, Address PageBase) {
  const abi::Gate &Gate = gateOf(Of, PageBase);
  return {loadShared(Gate.WriteTime), loadShared(Gate.ReadTime)};
}

Holder *findHolder(const LockedPage &P, const Thread &T) {
  for (Holder &Each : P->Holders)
    if (Each.Slot == T.Now.slot())
      return &Each;
  return nullptr;
}

void installKeys(const Thread &T, const LockedPage &P, const Holder &Own) {
  abi::Gate &Gate = gateAt(*T.Home->Log, P.base());
  const bool Shares = Own.May == Right::Share;
  storeShared(Gate.ReadKey, Shares ? sharedKey(P.base()) : openKey(P.base()));
  if (Own.May != Right::Read)
    storeShared(Gate.WriteKey,
                Shares ? addressOf(P.shared().Granules) + GranulesBit
                       : openKey(P.base()));
}

void clearKeys(const Holder &Of, Address PageBase) {
  abi::Gate &Gate = gateOf(Of, PageBase);
  clearKey(Gate.WriteKey, openKey(PageBase));
  clearKey(Gate.ReadKey,
           Of.May == Right::Share ? sharedKey(PageBase) : openKey(PageBase));
}

void closeConflictingGates(const Thread &T, const LockedPage &P,
                           AccessKind Kind) {
  if (P->Holders.empty() || isShared(P) ||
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
  const Usage Had = estimateUsage(Sample->Slot, P.base(), Sample->Since);
  if (Had.Count >= PayingUses)
    P->Penalty = 0;
  else if (IsOrderly && Had.IsThorough)
    P->Penalty -= P->Penalty != 0;
  else
    penalize(P, IsOrderly ? 1 : 2);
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
      Each.Since = T.Home->Log->Position;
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

void warmPage(const Thread &T, const LockedPage &P, AccessKind Kind) {
  if (extendRun(T, P, Kind)) {
    if (openGate(T, P, isWrite(Kind) ? AccessKind::Write : AccessKind::Read))
      return;
    penalize(P, 1);
  }
  if (P->Penalty < SharedPenalty)
    return;
  penalize(P, 1);
  evictHolders(P);
  createGranules(T, P);
  joinSharers(T, P);
}

bool joinReaders(const Thread &T, const LockedPage &P) {
  return !P->Holders.empty() && P->Holders[0].May == Right::Read &&
         (!hasExactBudget() || P->Penalty >= SharedPenalty) &&
         openGate(T, P, AccessKind::Read);
}

void joinSharers(const Thread &T, const LockedPage &P) {
  hold(T, P, Right::Share);
}

void sampleSharedPage(const Thread &T, const LockedPage &P, AccessKind Kind) {
  if (!isShared(P) || !extendRun(T, P, Kind))
    return;
  Activity Now = {};
  for (const Holder &Each : P->Holders) {
    const LastUses Last = lastUses(Each, P.base());
    Now.Writes += Last.Write;
    Now.UsesByOthers += Each.Slot == T.Now.slot() ? 0 : Last.any();
  }
  const Activity Before = std::exchange(P.activity(), Now);
  const bool MayOwn = gateAt(*T.Home->Log, P.base()).WriteTime &&
                      Now.UsesByOthers == Before.UsesByOthers;
  const bool MayRead = !P->LastWasWrite && Now.Writes == Before.Writes;
  const bool IsOpen = (MayOwn && openGate(T, P, AccessKind::Write)) ||
                      (MayRead && openGate(T, P, AccessKind::Read));
  if (!IsOpen)
    penalize(P, T.Home->Coins.allHeads(1));
  P->LastWasWrite = false;
}

void claimPage(const Thread &T, const LockedPage &P) {
  if (!isShared(P) || !openGate(T, P, AccessKind::Write))
    return;
  P->Penalty = std::min<unsigned>(P->Penalty, SharedPenalty - 2);
  P->Heat = 0;
}

} // namespace racewindow

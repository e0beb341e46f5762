#include "detect/Warming.h"

#include "detect/Heat.h"
#include "detect/History.h"
#include "detect/Sharing.h"

namespace racewindow {
namespace {

/// From this penalty on, a page is shared too closely to wait for gates alone.
constexpr unsigned SharedPenalty = 3;

/// From this size on, an access costs less as one record than in granules.
constexpr size_t CheaperAsRecord = 1024;

constexpr unsigned MaxPenalty = 14;

/// A gate that lets this many accesses through has paid for being closed.
constexpr unsigned PayingUses = 1000;

/// While the exact budget lasts, no page earns a gate with less.
constexpr unsigned BudgetHeat = 64;

void penalize(const LockedPage &P, unsigned Steps) {
  P->Heat = 0;
  P->Penalty = std::min(P->Penalty + Steps, MaxPenalty);
}

/// Counts towards a run of accesses that one gate, or several read gates, would
/// serve, and returns whether the run is long enough.
bool extendRun(const Thread &T, const LockedPage &P, AccessKind Kind) {
  if (P->LastSlot != T.Now.slot() && (isWrite(Kind) || P->LastWasWrite)) {
    penalize(P, P->Heat && !P.isShared());
    P->LastWasWrite = false;
  }
  P->LastSlot = T.Now.slot();
  P->LastWasWrite |= isWrite(Kind);
  P->Heat = std::min<unsigned>(P->Heat + 1, UINT16_MAX);
  return P->Heat >=
         std::max((2U << P->Penalty) >> (P.isShared() ? SharedPenalty + 1 : 0),
                  hasExactBudget() ? BudgetHeat : 0);
}

} // namespace

void takeOver(const Thread &T, const LockedPage &P, AccessKind Kind) {
  const auto [Sample, IsOrderly] = closeConflictingGates(T, P, Kind);
  if (!Sample)
    return;
  const Usage Had = estimateUsage(Sample->Slot, P.base(), Sample->Since);
  if (Had.Count < PayingUses && !(IsOrderly && Had.IsThorough))
    return penalize(P, IsOrderly ? 1 : 2);
  P->Penalty = Had.Count < PayingUses && P->Penalty ? P->Penalty - 1 : 0;
  // The page is handed on, so the new thread's run need not prove itself.
  P->LastSlot = T.Now.slot();
  P->LastWasWrite = false;
  P->Heat = IsOrderly;
}

void warmPage(const Thread &T, const LockedPage &P, AccessKind Kind,
              size_t Size) {
  if (extendRun(T, P, Kind)) {
    if (openGate(T, P, isWrite(Kind) ? AccessKind::Write : AccessKind::Read))
      return;
    penalize(P, 1);
  }
  if (P->Penalty < SharedPenalty || Size >= CheaperAsRecord)
    return;
  penalize(P, 1);
  evictHolders(P);
  createGranules(T, P);
  joinSharers(T, P);
}

bool joinReaders(const Thread &T, const LockedPage &P) {
  return !P->Holders.empty() && P->Holders[0].May == Holder::Right::Read &&
         (!hasExactBudget() || P->Penalty >= SharedPenalty) &&
         openGate(T, P, AccessKind::Read);
}

void sampleSharedPage(const Thread &T, const LockedPage &P, AccessKind Kind) {
  if (!P.isShared() || !extendRun(T, P, Kind))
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

void startOver(const LockedPage &P) {
  if (P.isShared())
    evictHolders(P);
  P->Penalty = 0;
}

} // namespace racewindow

#include "detect/Check.h"

#include "detect/Compare.h"
#include "detect/Observers.h"
#include "detect/Races.h"
#include "detect/Stack.h"
#include "detect/Window.h"

namespace racewindow {
namespace {

RecentAccess &recentAt(const Thread &T, Address At) {
  return T.Home->Recent[(At / BlockSize) % std::size(T.Home->Recent)];
}

uint64_t stampOf(const Thread &T) {
  return T.Now.time() + loadShared(T.Home->Erasures);
}

bool fitsRecent(Extent Bytes, AccessKind Kind) {
  return Bytes.firstBlock() == Bytes.lastBlock() &&
         (Kind == AccessKind::Read || Kind == AccessKind::Write);
}

/// A thread that has released nothing since it recorded an access adds nothing
/// by repeating it: what races with the second races with the first.
bool isRecent(const Thread &T, Address At, Extent Bytes, AccessKind Kind) {
  const RecentAccess &Recent = recentAt(T, At);
  if (Recent.Block != At / BlockSize || Recent.Stamp != stampOf(T) ||
      !fitsRecent(Bytes, Kind))
    return false;
  const Mask Known = isWrite(Kind) ? Recent.Written : Recent.Read;
  return !(Bytes.bytesIn(Bytes.firstBlock()) & ~Known);
}

void noteRecent(const Thread &T, Address At, Extent Bytes, AccessKind Kind) {
  if (IsObserved || !fitsRecent(Bytes, Kind))
    return;
  RecentAccess &Recent = recentAt(T, At);
  if (Recent.Block != At / BlockSize || Recent.Stamp != stampOf(T))
    Recent = {At / BlockSize, stampOf(T), 0, 0};
  (isWrite(Kind) ? Recent.Written : Recent.Read) |=
      Bytes.bytesIn(Bytes.firstBlock());
}

/// Tries for a gate, then for a grant. Returns whether either will let the
/// access through next time.
bool speedUp(Thread &T, const LockedPage &P, Extent Bytes, AccessKind Kind,
             bool IsRepeat) {
  uint8_t &Hits = hitsOf(T, P.base());
  const unsigned Uses = Hits == UINT8_MAX ? std::exchange(Hits, 0) : 1;
  if (!IsRepeat && spendExactBudget())
    return false;
  if (warmPage(T, P, Kind, Uses))
    return true;
  return IsRepeat && Bytes.size() <= BlockSize && Kind != AccessKind::Free &&
         joinGrants(T, P) && earnGrants(T, P, Bytes, Kind);
}

/// Whether the thread holds the page and had only lost its keys.
bool regainGate(const Thread &T, const LockedPage &P, AccessKind Kind) {
  const Holder *Own = findHolder(P, T);
  if (Own)
    installKeys(T, P, *Own);
  return Own && admits(*Own, Kind);
}

} // namespace

void checkPiece(Thread &T, const CheckedAccess &Access, Address At,
                size_t Size) {
  const AccessKind Kind = Access.Info.Kind;
  const Extent Bytes = Extent::of(At, Size);
  const bool IsLogged = Access.Is == Warmth::Logged;
  if (Access.Is != Warmth::Cold && isRecent(T, At, Bytes, Kind) &&
      (!IsLogged || countHit(T, At)))
    return;

  const Record New = Record::access(T.Now, Kind, currentStack(Access.Site),
                                    T.Locks, Access.Info.Size);
  {
    const LockedPage P(At);
    if (IsLogged && !P->Holders.empty() && regainGate(T, P, Kind))
      return;
    closeConflictingGates(T, P, Kind);
    if (P.grants())
      revokeGrants(T, P, Bytes, Kind);
    const bool IsRepeat = compareAndRecord(T, P, Bytes, New);
    if (!(IsLogged && speedUp(T, P, Bytes, Kind, IsRepeat)) && IsRepeat)
      noteRecent(T, At, Bytes, Kind);
  }
  if (!T.Home->Races.empty()) [[unlikely]]
    reportRaces(T, New, Access.Info);
}

Warmth warmthOfCall(Pc Caller) {
  if (!isHotCall(Caller) && !countRun(Caller))
    return Warmth::Cold;
  return isHotCall(Caller) && isLogging(*__racewindow_state) ? Warmth::Logged
                                                             : Warmth::Frequent;
}

bool isChecking(const Thread &T) {
  return !T.IgnoredAccesses && !IsDetectorReplaced;
}

} // namespace racewindow

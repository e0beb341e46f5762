#include "detect/Check.h"

#include "detect/Compare.h"
#include "detect/Observers.h"
#include "detect/Races.h"
#include "detect/Sharing.h"
#include "detect/Stack.h"
#include "detect/Warming.h"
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
         Kind <= AccessKind::AtomicWrite;
}

/// A thread that has released nothing since it recorded an access adds nothing
/// by repeating it: what races with the second races with the first.
bool isRecent(const Thread &T, Address At, Extent Bytes, AccessKind Kind) {
  const RecentAccess &Recent = recentAt(T, At);
  if (Recent.Block != At / BlockSize || Recent.Stamp != stampOf(T) ||
      !fitsRecent(Bytes, Kind))
    return false;
  const Mask Known = Recent.Bytes[static_cast<unsigned>(Kind)];
  return !(Bytes.bytesIn(Bytes.firstBlock()) & ~Known);
}

void noteRecent(const Thread &T, Address At, Extent Bytes, AccessKind Kind) {
  if (IsObserved || !fitsRecent(Bytes, Kind))
    return;
  RecentAccess &Recent = recentAt(T, At);
  if (Recent.Block != At / BlockSize || Recent.Stamp != stampOf(T))
    Recent = {At / BlockSize, stampOf(T), {}};
  Recent.Bytes[static_cast<unsigned>(Kind)] |=
      Bytes.bytesIn(Bytes.firstBlock());
}

/// Whether the filters pass a logged access once the thread's keys are in
/// place: another page may have taken their entry, or it is new to a shared
/// page.
bool passesAsHolder(const Thread &T, const LockedPage &P, Extent Bytes,
                    AccessKind Kind) {
  if (Granule *Granules = P.shared().Granules) {
    joinSharers(T, P);
    return admitRange(T, Granules, Bytes.Begin, Bytes.size(), Kind);
  }
  const Holder *Own = findHolder(P, T);
  if (!Own)
    return !isWrite(Kind) && joinReaders(T, P);
  installKeys(T, P, *Own);
  return admits(*Own, Kind);
}

/// Returns whether the access repeats an earlier one.
bool checkOnSharedPage(Thread &T, const LockedPage &P, Extent Bytes,
                       const Record &New) {
  const AccessKind Kind = New.kind();
  T.Home->WordsSearched = 0;
  const bool HasFailed = suspendGranules(T, P, Bytes, Kind);
  const bool IsRepeat = compareAndRecord(T, P, Bytes, New);
  if (Kind != AccessKind::Free && T.Home->Races.empty())
    resumeGranules(T, P, Bytes, Kind, HasFailed);
  return IsRepeat;
}

} // namespace

void checkPiece(Thread &T, const CheckedAccess &Access, Address At,
                size_t Size) {
  const AccessKind Kind = Access.Info.Kind;
  const Extent Bytes = Extent::of(At, Size);
  const bool IsLogged = Access.Is == Warmth::Logged;
  // Now and then a logged access goes on, for the page to earn something
  // better.
  if (Access.Is != Warmth::Cold && isRecent(T, At, Bytes, Kind) &&
      (!IsLogged || !T.Home->Coins.allHeads(6)))
    return;

  Record New;
  {
    const LockedPage P(At);
    if (startsOver(Size, Kind))
      startOver(P);
    if (IsLogged && passesAsHolder(T, P, Bytes, Kind))
      return;
    New = Record::access(T.Now, Kind, currentStack(Access.Site), T.Locks,
                         Access.Info.Size);
    bool IsRepeat = false;
    if (P.shared().Granules) {
      IsRepeat = checkOnSharedPage(T, P, Bytes, New);
    } else {
      takeOver(T, P, Kind);
      IsRepeat = compareAndRecord(T, P, Bytes, New);
      if (IsLogged && (IsRepeat || !spendExactBudget()))
        warmPage(T, P, Kind, Access.Info.Size);
    }
    if (IsRepeat && (!IsLogged || P.shared().Granules))
      noteRecent(T, At, Bytes, Kind);
  }
  if (!T.Home->Races.empty()) [[unlikely]]
    reportRaces(T, New, Access.Info);
}

void takeSample(Address At, AccessKind Kind) {
  const RuntimeScope Scope;
  sampleSharedPage(Scope.thread(), LockedPage(At), Kind);
}

Warmth warmthOfCall(Pc Caller, size_t Size) {
  if (!isHotCall(Caller) && !countRun(Caller, Size))
    return Warmth::Cold;
  return isHotCall(Caller) && isLogging(*__racewindow_state) ? Warmth::Logged
                                                             : Warmth::Frequent;
}

bool isChecking(const Thread &T) {
  return !T.IgnoredAccesses && !IsDetectorReplaced;
}

} // namespace racewindow

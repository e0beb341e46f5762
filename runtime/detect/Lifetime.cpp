// The beginning and the end of objects.
#include "detect/CallAccess.h"
#include "detect/Races.h"
#include "detect/Sharing.h"
#include "detect/Stack.h"
#include "detect/SyncTable.h"
#include "detect/Warming.h"
#include "detect/Window.h"

namespace racewindow {
namespace {

/// Of a larger object, the pages that nothing has touched are not recorded as
/// written by its allocation or its end, the first page aside.
constexpr size_t LargeObject = 65536;

/// Clears the bytes and returns the latest time at which they were used.
Time clear(Thread &T, const LockedPage &P, Extent Bytes) {
  if (P.syncs().Blocks & Bytes.blocks()) {
    removeSyncs(T, P, Bytes);
    unmarkBenign(P.base() + Bytes.Begin, Bytes.size());
  }
  return eraseRecords(T, P, Bytes);
}

// Without the lock, an allocation ends with a fence and a second look at the
// gate. Whoever closes it must find the allocation in the log, or it would
// recall the old object. (An ordinary access that it misses costs at most a
// race.)

/// A thread's own log tells it where an object begins, so on a page that it has
/// to itself an allocation needs no record.
RW_INLINE bool allocateThroughGate(Thread &T, Address At, size_t Size) {
  const Extent Bytes = Extent::of(At, Size);
  const Page &Owned = findRegion(At)->Pages[Region::indexOf(At)];
  const uint64_t &Key = gateAt(*T.Home->Log, At).WriteKey;
  if (!(loadShared(Owned.Occupied) & Bytes.blocks())) [[likely]] {
    fullFence();
    return loadShared(Key) == openKey(At);
  }
  const LockedPage P(At);
  if (loadShared(Key) != openKey(At))
    return false;
  clear(T, P, Bytes);
  return true;
}

/// What follows an aligned object in its last granule is padding.
constexpr Extent wholeGranules(Address At, size_t Size) {
  return Extent::of(At, roundUp(Size, GranuleSize));
}

/// Starts the granules afresh, later than \p Latest, the old object's last use.
RW_INLINE void renewGranules(Thread &T, const SharedLinks &Links, Pc Caller,
                             Address At, size_t Size, Time Latest) {
  if (Latest >= T.Now.time()) {
    advanceTime(T, Latest + 1);
    appendAccess(*T.Home->Log, Caller, At, Size, AccessKind::Allocate);
    touchGate(*T.Home->Log, At, true);
  }
  const Extent Bytes = wholeGranules(At, Size);
  for (unsigned I = Bytes.Begin / GranuleSize; I < Bytes.End / GranuleSize;
       ++I) {
    Links.Births[I].storeFrom(Birth(T.Now.time()));
    Links.Granules[I].Written.storeShared(T.Now);
    Links.Granules[I].Used.storeShared({});
  }
}

/// On a shared page it needs none either, nor the lock if the old object left
/// nothing but its granules.
RW_INLINE bool allocateThroughGranules(Thread &T, Pc Caller, Address At,
                                       size_t Size) {
  const Region &Home = *findRegion(At);
  const SharedLinks Links = {
      granulesBehind(*T.Home->Log, At),
      loadShared(Home.Shared[Region::indexOf(At)].Births)};
  const Extent Bytes = wholeGranules(At, Size);
  if (!Links.Granules || !Links.Births ||
      (loadShared(Home.Syncs[Region::indexOf(At)].Blocks) & Bytes.blocks()))
    return false;
  Time Latest = 0;
  for (unsigned I = Bytes.Begin / GranuleSize; I < Bytes.End / GranuleSize;
       ++I) {
    if (Links.Births[I].mayHaveRecords())
      return false;
    Latest = std::max(Latest, Links.Granules[I].latestUseByOthers(T));
  }
  if (Latest == MaxTime)
    return false;
  renewGranules(T, Links, Caller, At, Size, Latest);
  fullFence();
  return granulesBehind(*T.Home->Log, At) == Links.Granules;
}

/// Others' logs may hold accesses to the old object. The new one's record, or
/// its birth, is later than all of those, which keeps them from being recalled.
[[gnu::noinline]] void allocateLocked(Thread &T, const CheckedAccess &Access,
                                      Address At, size_t Size) {
  constexpr AccessKind Kind = AccessKind::Allocate;
  const bool IsLogged = Access.Is == Warmth::Logged;
  const Extent Bytes = Extent::of(At, Size);
  const LockedPage P(At);
  if (Bytes == WholePage)
    dropHolders(T, P);
  const bool IsShared = P.shared().Granules;
  if (IsShared && IsLogged && At % GranuleSize == 0) {
    joinSharers(T, P);
    createBirths(P);
    const Extent Renewed = wholeGranules(At, Size);
    const Time Latest =
        std::max(latestUse(T, P, Renewed), clear(T, P, Renewed));
    for (unsigned I = Renewed.Begin / GranuleSize;
         I < Renewed.End / GranuleSize; ++I)
      P.shared().Granules[I].merge();
    renewGranules(T, P.shared(), Access.Site, At, Size, Latest);
    return;
  }
  if (IsShared)
    suspendGranules(T, P, Bytes, Kind);
  else
    takeOver(T, P, Kind);
  advanceTime(T, std::max(T.Now.time(), clear(T, P, Bytes)) + 1);
  const StackId Stack = Access.Site ? currentStack(Access.Site) : EmptyChain;
  remember(P, Bytes,
           Record::access(T.Now, Kind, Stack, T.Locks, Access.Info.Size));
  if (IsShared)
    resumeGranules(T, P, Bytes, Kind, true);
  else if (IsLogged && !spendExactBudget())
    warmPage(T, P, Kind, Size);
}

RW_INLINE void allocatePiece(Thread &T, const CheckedAccess &Access, Address At,
                             size_t Size) {
  if (Access.Is == Warmth::Logged) {
    FastState &Log = *T.Home->Log;
    appendAccess(Log, Access.Site, At, Size, AccessKind::Allocate);
    const uint64_t Key = touchGate(Log, At, true);
    if (Key == openKey(At)
            ? allocateThroughGate(T, At, Size)
            : granulesBehind(Log, At) && At % GranuleSize == 0 &&
                  Size < PageSize &&
                  allocateThroughGranules(T, Access.Site, At, Size))
      return;
  }
  allocateLocked(T, Access, At, Size);
}

void forgetPage(Thread &T, Address Base) {
  LockedPage P(Base);
  dropHolders(T, P);
  clear(T, P, WholePage);
  if (P->Holders.empty()) {
    P->Spans.reset();
    P->Holders.reset();
    P.markUnused();
  }
}

[[gnu::noinline]] void allocateSlowly(Thread &T, Pc Caller, Address At,
                                      size_t Size) {
  size_t Recorded = isChecking(T) ? Size : 0;
  if (Recorded > LargeObject)
    Recorded = PageSize - (At % PageSize);
  if (Recorded < Size)
    forgetMemory(T, At + Recorded, Size - Recorded);
  const CheckedAccess Access = {
      Caller, {AccessKind::Allocate, At, Size}, warmthOfCall(Caller, Recorded)};
  forEachPiece(At, Recorded, [&](Address Piece, size_t PieceSize) {
    allocatePiece(T, Access, Piece, PieceSize);
  });
}

[[gnu::noinline]] void freeSlowly(Thread &T, Pc Caller, Address At,
                                  size_t Size) {
  if (Size <= LargeObject) {
    checkSlowly(T, Caller, At, Size, AccessKind::Free, Origin::Interceptor);
    return;
  }
  const size_t Head = PageSize - (At % PageSize);
  checkSlowly(T, Caller, At, Head, AccessKind::Free, Origin::Interceptor);
  if (!isChecking(T))
    return;
  const CheckedAccess Access = {
      Caller, {AccessKind::Free, At, Size}, Warmth::Cold};
  forEachUsedPiece(At + Head, Size - Head, [&](Address Piece, size_t Length) {
    checkPiece(T, Access, Piece, Length);
  });
}

} // namespace

void noteAllocation(Thread &T, Pc Caller, Address At, size_t Size) {
  if (canCheckQuickly(Caller, At, Size))
    allocatePiece(T, {Caller, {AccessKind::Allocate, At, Size}, Warmth::Logged},
                  At, Size);
  else
    allocateSlowly(T, Caller, At, Size);
}

void noteFree(Thread &T, Pc Caller, Address At, size_t Size) {
  if (!checkQuickly(Caller, At, Size, AccessKind::Free))
    freeSlowly(T, Caller, At, Size);
}

void forgetMemory(Thread &T, Address At, size_t Size) {
  const bool IsLogged = isLogging(*__racewindow_state) && mayTurnHot();
  const CheckedAccess Silent = {0,
                                {AccessKind::Allocate, At, Size},
                                IsLogged ? Warmth::Logged : Warmth::Cold};
  if (Size <= PageSize - (At % PageSize) && Size < PageSize) {
    if (Size)
      allocatePiece(T, Silent, At, Size);
    return;
  }
  forEachUsedPiece(At, Size, [&](Address Piece, size_t Length) {
    if (Length < PageSize)
      allocatePiece(T, Silent, Piece, Length);
    else
      forgetPage(T, Piece);
  });
  tick(T);
}

} // namespace racewindow

// The beginning and the end of objects.
#include "detect/CallAccess.h"
#include "detect/Races.h"
#include "detect/Stack.h"
#include "detect/SyncTable.h"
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

/// A thread's own log tells it where an object begins, so on a page that it
/// has to itself an allocation needs no record.
RW_INLINE bool allocateThroughGate(Thread &T, Pc Caller, Address At,
                                   size_t Size) {
  FastState &Log = *T.Home->Log;
  appendAccess(Log, Caller, At, Size, AccessKind::Allocate);
  // A thread that closes the gate must find this in the log, or it would recall
  // the old object. An ordinary access that it misses costs at most a race.
  fullFence();
  if (touchGate(Log, At, true) != openKey(At))
    return false;
  const Extent Bytes = Extent::of(At, Size);
  const Page &Owned = findRegion(At)->Pages[Region::indexOf(At)];
  if (!(loadShared(Owned.Occupied) & Bytes.blocks())) [[likely]]
    return true;
  const LockedPage P(At);
  if (touchGate(Log, At, true) != openKey(At))
    return false;
  clear(T, P, Bytes);
  return true;
}

/// Others' logs may hold accesses to the old object. This record is later than
/// all of those, which keeps them from being recalled.
[[gnu::noinline]] void allocateExactly(Thread &T, const CheckedAccess &Access,
                                       Address At, size_t Size) {
  constexpr AccessKind Kind = AccessKind::Allocate;
  const Extent Bytes = Extent::of(At, Size);
  const StackId Stack = Access.Site ? currentStack(Access.Site) : EmptyChain;
  const LockedPage P(At);
  if (Bytes == WholePage)
    dropHolders(T, P);
  closeConflictingGates(T, P, Kind);
  if (P.grants())
    revokeGrants(T, P, Bytes, Kind);
  advanceTime(T, std::max(T.Now.time(), clear(T, P, Bytes)) + 1);
  remember(P, Bytes,
           Record::access(T.Now, Kind, Stack, T.Locks, Access.Info.Size));
  if (Access.Is == Warmth::Logged && !spendExactBudget())
    warmPage(T, P, Kind, 1);
}

RW_INLINE void allocatePiece(Thread &T, const CheckedAccess &Access, Address At,
                             size_t Size) {
  if (Access.Is != Warmth::Logged ||
      !allocateThroughGate(T, Access.Site, At, Size))
    allocateExactly(T, Access, At, Size);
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
      Caller, {AccessKind::Allocate, At, Size}, warmthOfCall(Caller)};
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

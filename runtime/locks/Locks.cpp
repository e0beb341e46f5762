#include "locks/Locks.h"

#include "detect/CallAccess.h"
#include "detect/Stack.h"
#include "options/Options.h"
#include "report/Report.h"

namespace racewindow {
namespace {

constexpr uint64_t InUseMark = 0x6b636f6c5752; // "RWlock"

[[gnu::noinline]] LockState &createState(const Thread &T, const LockUse &Use) {
  SyncObject &Object = syncAt(Use.Object.At);
  const Guard Hold(Object);
  LockState *State = LockState::find(Use.Object.At);
  if (!State || (Use.SpareWord && *Use.SpareWord != InUseMark))
    State = &LockState::replace(Object);
  State->IsProcessShared |= Use.IsProcessShared;
  State->FirstUse.storeShared(T.Now);
  if (Use.SpareWord)
    storeShared(*Use.SpareWord, InUseMark);
  return *State;
}

// Each unlock counts as a use. A lock needs to as well only where it might race
// with the initialization, which came before the first use.
RW_INLINE LockState &checkedState(Thread &T, const LockUse &Use) {
  const bool IsMarked =
      !Use.SpareWord || loadShared(*Use.SpareWord) == InUseMark;
  LockState *State = IsMarked ? LockState::find(Use.Object.At) : nullptr;
  if (!State || !T.Clock.covers(State->FirstUse.loadShared())) [[unlikely]]
    noteObjectUse(T, Use.Object);
  return State ? *State : createState(T, Use);
}

[[gnu::noinline]] void addReader(Actor &A, LockState &State) {
  {
    const Guard Hold(State.ReaderLock);
    ++State.ReaderCount;
  }
  if (loadShared(State.IsUntracked))
    return;
  State.hold();
  A.Held.add(State, true);
}

[[gnu::noinline]] bool releaseReader(Thread &T, LockState &State) {
  const Guard Hold(State.ReaderLock);
  if (!State.ReaderCount)
    return false;
  --State.ReaderCount;
  if (!State.Reads)
    State.Reads = create<SyncClock>();
  State.Reads->release(T);
  return true;
}

} // namespace

void noteLocked(Actor &A, const LockUse &Use) {
  Thread &T = *A.Self;
  prefetchGranule(Use.Object.At);
  LockState &State = checkedState(T, Use);
  // Whoever seems to hold it has lost it, as the owner of a robust mutex does.
  if (State.Owner && State.Owner != &A) [[unlikely]]
    State.disown();
  if (!A.Held.empty()) {
    A.Held.dropStale(A);
    if (HeldLock *Again = A.Held.find(Use.Object.At)) {
      ++Again->Count;
      return;
    }
    if (Use.MayBlock && !A.Held.empty())
      noteNestedLock(A, State, Use.IsShared, Use.Object.Caller);
  }
  if (!State.Writes.isKnownTo(T.Clock))
    State.Writes.acquire(T);
  if (Use.IsShared) {
    addReader(A, State);
  } else {
    if (State.Reads)
      State.Reads->acquire(T);
    storeShared(State.Owner, &A);
    A.Held.add(State, false);
  }
  setHeldLocks(T, A.Held.set());
}

[[gnu::flatten]] bool noteUnlocking(Actor &A, const ObjectUse &Use) {
  Thread &T = *A.Self;
  A.Held.dropStale(A);
  HeldLock *Entry = A.Held.find(Use.At);
  if (!Entry) [[unlikely]]
    return false;
  if (Entry->Count > 1) {
    --Entry->Count;
    return true;
  }
  noteObjectUse(T, Use);
  LockState &State = *Entry->State;
  const bool IsShared = Entry->IsShared;
  A.Held.remove(*Entry);
  if (IsShared) {
    releaseReader(T, State);
    State.drop();
  } else {
    State.Writes.release(T);
    storeShared(State.Owner, nullptr);
  }
  setHeldLocks(T, A.Held.set());
  return true;
}

void noteStrayUnlock(Actor &A, const ObjectUse &Use, bool TakesEffect) {
  Thread &T = *A.Self;
  noteObjectUse(T, Use);
  LockState *State = LockState::find(Use.At);
  // ThreadSanitizer lets any thread end a read lock, and programs rely on it.
  if (State && loadShared(State->ReaderCount)) {
    State->stopTracking();
    if (releaseReader(T, *State))
      return;
  }
  const bool IsOwned = State && loadShared(State->Owner);
  reportMisuse(A,
               IsOwned ? "unlock of a mutex that another thread holds"
                       : "unlock of a mutex that is not locked",
               "unlocks mutex", Use);
  if (!IsOwned || !TakesEffect)
    return;
  const Guard Hold(State->ReaderLock);
  State->stopTracking();
  State->disown();
  State->Writes.release(T);
}

void noteLockDestroyed(Actor &A, const ObjectUse &Use, bool IsGone) {
  const LockState *State = LockState::find(Use.At);
  if (State && options().ReportDestroyLocked &&
      (loadShared(State->Owner) || loadShared(State->ReaderCount)))
    reportMisuse(A, "destruction of a locked mutex", "destroys mutex", Use);
  if (!IsGone)
    return;
  noteObjectReset(*A.Self, Use);
  A.Held.dropStale(A);
  setHeldLocks(*A.Self, A.Held.set());
}

void noteObjectUse(Thread &T, const ObjectUse &Use) {
  if (Use.IsChecked &&
      !checkQuickly(Use.Caller, Use.At, 1, AccessKind::AtomicRead))
    checkSlowly(T, Use.Caller, Use.At, 1, AccessKind::AtomicRead,
                Origin::Interceptor);
}

void noteObjectReset(Thread &T, const ObjectUse &Use) {
  if (Use.IsChecked)
    checkAccess(T, Use.Caller, Use.At, 1, AccessKind::Write);
  destroySync(Use.At);
}

void reportMisuse(Actor &A, const char *Detail, const char *Action,
                  const ObjectUse &Use) {
  if (!Use.IsChecked)
    return;
  Finding Found;
  Found.Kind = FindingKind::MutexMisuse;
  Found.Detail = Detail;
  Found.At = Use.At;
  Found.Where = Callbacks.Locate(Use.At);
  Event &Call = Found.Events.push({});
  Call.Thread = A.Self->Info;
  Call.Stack = currentStack(Use.Caller);
  Call.Locks = A.Held.set();
  Call.Action = Action;
  Call.Object = Use.At;
  report(Found);
}

} // namespace racewindow

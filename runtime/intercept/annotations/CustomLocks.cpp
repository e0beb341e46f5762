// ThreadSanitizer's annotations for a program's own locks.
#include "intercept/Annotate.h"
#include "locks/Locks.h"

#include <array>

namespace racewindow {
namespace {

// From sanitizer/tsan_interface.h.
constexpr unsigned LinkerInitialized = 1U << 0;
constexpr unsigned ReadLock = 1U << 3;
constexpr unsigned TryLock = 1U << 4;
constexpr unsigned TryLockFailed = 1U << 5;
constexpr unsigned RecursiveLock = 1U << 6;
constexpr unsigned RecursiveUnlock = 1U << 7;
constexpr unsigned NotStatic = 1U << 8;
constexpr unsigned CreationFlags = LinkerInitialized | NotStatic;

/// Nothing says that a custom lock really keeps its users apart.
SpinLock &guardOf(Address Lock) {
  struct alignas(64) Stripe {
    SpinLock Lock;
  };
  constexpr unsigned StripeBits = 6;
  static constinit std::array<Stripe, 1U << StripeBits> Stripes;
  return Stripes[scatter(Lock) >> (64 - StripeBits)].Lock;
}

/// The lock's own accesses and synchronization go unseen.
void enterLockCode(Actor &A) {
  ++A.InsideAnnotatedLock;
  ++A.Self->IgnoredSync;
  ignoreAccesses(*A.Self, 1);
}

void leaveLockCode(Actor &A) {
  if (!A.InsideAnnotatedLock || !A.Self->IgnoredSync ||
      !A.Self->IgnoredAccesses)
    return;
  --A.InsideAnnotatedLock;
  --A.Self->IgnoredSync;
  ignoreAccesses(*A.Self, -1);
}

// A static lock may be used before its constructor and after its destructor.
void createLock(Actor &A, const ObjectUse &Use, unsigned Flags) {
  if (!(Flags & LinkerInitialized))
    noteObjectReset(*A.Self, Use);
  if (Flags & CreationFlags)
    LockState::at(Use.At).Annotations |= Flags & CreationFlags;
}

void destroyLock(Actor &A, const ObjectUse &Use, unsigned Flags) {
  const LockState *State = LockState::find(Use.At);
  const unsigned Created = State ? State->Annotations : 0;
  if (!((Flags | Created) & LinkerInitialized) &&
      !(Flags & ~Created & NotStatic))
    noteLockDestroyed(A, Use, true);
}

void beforeLock(Actor &A, const ObjectUse &Use, unsigned Flags) {
  if ((Flags & TryLock) || A.Held.find(Use.At))
    return;
  // Otherwise it is about to get the lock, and nobody can be waiting for it.
  const LockState *State = LockState::find(Use.At);
  if (!A.Held.empty() || (State && loadShared(State->Owner)))
    beginWait(
        A, {Flags & ReadLock ? Need::Type::ReadLock : Need::Type::Lock, Use.At},
        Use.Caller);
}

void afterLock(Actor &A, const ObjectUse &Use, unsigned Flags, int Times) {
  const Guard Hold(guardOf(Use.At));
  LockState *State = LockState::find(Use.At);
  const Actor *Owner = State ? loadShared(State->Owner) : nullptr;
  if (Owner && (Flags & ReadLock))
    reportMisuse(A, "read lock of a mutex that is locked for writing",
                 "read-locks mutex", Use);
  else if (Owner && Owner != &A)
    reportMisuse(A, "lock of a mutex that another thread holds", "locks mutex",
                 Use);
  do
    noteLocked(A, {Use, (Flags & ReadLock) != 0, !(Flags & TryLock)});
  while (--Times > 0);
  if (Flags & CreationFlags)
    LockState::at(Use.At).Annotations |= Flags & CreationFlags;
}

/// Returns how many levels of a recursive lock it gave up.
int beforeUnlock(Actor &A, const ObjectUse &Use, unsigned Flags) {
  const Guard Hold(guardOf(Use.At));
  A.Held.dropStale(A);
  HeldLock *Held = A.Held.find(Use.At);
  if (!Held) {
    noteStrayUnlock(A, Use, true);
    return 0;
  }
  if (!Held->IsShared && (Flags & ReadLock))
    reportMisuse(A, "read unlock of a mutex that is locked for writing",
                 "unlocks mutex", Use);
  const int Levels = Flags & RecursiveUnlock ? Held->Count : 1;
  Held->Count -= Levels - 1;
  noteUnlocking(A, Use);
  return Levels;
}

} // namespace

RW_DEFINE_SYMBOL(void, __tsan_mutex_create, Address Lock, unsigned Flags) {
  const ObjectUse Use{Lock, RW_CALLER_PC()};
  annotate([&](Actor &A) { createLock(A, Use, Flags); });
}

RW_DEFINE_SYMBOL(void, __tsan_mutex_destroy, Address Lock, unsigned Flags) {
  const ObjectUse Use{Lock, RW_CALLER_PC()};
  annotate([&](Actor &A) { destroyLock(A, Use, Flags); });
}

RW_DEFINE_SYMBOL(void, __tsan_mutex_pre_lock, Address Lock, unsigned Flags) {
  const ObjectUse Use{Lock, RW_CALLER_PC()};
  annotate([&](Actor &A) {
    if (!A.InsideAnnotatedLock)
      beforeLock(A, Use, Flags);
    enterLockCode(A);
  });
}

RW_DEFINE_SYMBOL(void, __tsan_mutex_post_lock, Address Lock, unsigned Flags,
                 int Levels) {
  const ObjectUse Use{Lock, RW_CALLER_PC()};
  annotate([&](Actor &A) {
    leaveLockCode(A);
    endWait(A);
    if (!(Flags & TryLockFailed))
      afterLock(A, Use, Flags, Flags & RecursiveLock ? Levels : 1);
  });
}

RW_DEFINE_SYMBOL(int, __tsan_mutex_pre_unlock, Address Lock, unsigned Flags) {
  const ObjectUse Use{Lock, RW_CALLER_PC()};
  int Levels = 0;
  annotate([&](Actor &A) {
    Levels = beforeUnlock(A, Use, Flags);
    enterLockCode(A);
  });
  return Levels;
}

RW_DEFINE_SYMBOL(void, __tsan_mutex_pre_signal) { annotate(enterLockCode); }
RW_DEFINE_SYMBOL(void, __tsan_mutex_post_signal) { annotate(leaveLockCode); }
RW_INTERCEPTOR_ALIAS(__tsan_mutex_post_unlock, __tsan_mutex_post_signal);
RW_INTERCEPTOR_ALIAS(__tsan_mutex_pre_divert, __tsan_mutex_post_signal);
RW_INTERCEPTOR_ALIAS(__tsan_mutex_post_divert, __tsan_mutex_pre_signal);

RW_DEFINE_SYMBOL(void, __tsan_check_no_mutexes_held) {
  const Pc Caller = RW_CALLER_PC();
  annotate([&](Actor &A) {
    A.Held.dropStale(A);
    if (!A.Held.empty())
      reportMisuse(A, "a mutex is held where none may be",
                   "has not unlocked mutex",
                   {A.Held.entries().front().State->At, Caller});
  });
}

RW_DEFINE_SYMBOL(void, AnnotateRWLockCreate, const char *, int, Address Lock) {
  const ObjectUse Use{Lock, RW_CALLER_PC()};
  annotate([&](Actor &A) { createLock(A, Use, 0); });
}

RW_DEFINE_SYMBOL(void, AnnotateRWLockCreateStatic, const char *, int,
                 Address Lock) {
  annotate([&](Actor &A) { createLock(A, {Lock}, LinkerInitialized); });
}

RW_DEFINE_SYMBOL(void, AnnotateRWLockDestroy, const char *, int, Address Lock) {
  const ObjectUse Use{Lock, RW_CALLER_PC()};
  annotate([&](Actor &A) { destroyLock(A, Use, 0); });
}

RW_DEFINE_SYMBOL(void, AnnotateRWLockAcquired, const char *, int, Address Lock,
                 long IsWrite) {
  const ObjectUse Use{Lock, RW_CALLER_PC()};
  annotate([&](Actor &A) { afterLock(A, Use, IsWrite ? 0 : ReadLock, 1); });
}

RW_DEFINE_SYMBOL(void, AnnotateRWLockReleased, const char *, int, Address Lock,
                 long IsWrite) {
  const ObjectUse Use{Lock, RW_CALLER_PC()};
  annotate([&](Actor &A) { beforeUnlock(A, Use, IsWrite ? 0 : ReadLock); });
}

} // namespace racewindow

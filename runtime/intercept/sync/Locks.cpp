// Mutexes, rwlocks and spin locks.
#include "intercept/sync/Locks.h"

#include "intercept/scheduled/Scheduled.h"
#include "intercept/sync/Objects.h"

#include <pthread.h>

namespace racewindow {

RW_DECLARE_REAL(int, pthread_mutex_lock, void *);
RW_DECLARE_REAL(int, pthread_mutex_trylock, void *);
RW_DECLARE_REAL(int, pthread_mutex_clocklock, void *, clockid_t,
                const timespec *);
RW_DECLARE_REAL(int, pthread_mutex_unlock, void *);
RW_DECLARE_REAL(int, pthread_rwlock_rdlock, void *);
RW_DECLARE_REAL(int, pthread_rwlock_tryrdlock, void *);
RW_DECLARE_REAL(int, pthread_rwlock_clockrdlock, void *, clockid_t,
                const timespec *);
RW_DECLARE_REAL(int, pthread_rwlock_wrlock, void *);
RW_DECLARE_REAL(int, pthread_rwlock_trywrlock, void *);
RW_DECLARE_REAL(int, pthread_rwlock_clockwrlock, void *, clockid_t,
                const timespec *);
RW_DECLARE_REAL(int, pthread_rwlock_unlock, void *);
RW_DECLARE_REAL(int, pthread_spin_lock, void *);
RW_DECLARE_REAL(int, pthread_spin_trylock, void *);
RW_DECLARE_REAL(int, pthread_spin_unlock, void *);

namespace {

// Bits of a glibc mutex's kind, which static initializers fix in its ABI.
constexpr int TypeMask = 3;
constexpr int RobustFlag = 16;
constexpr int ProcessSharedFlag = 128;
constexpr int DestroyedKind = -1;

RW_INLINE auto &mutexFields(void *Lock) {
  return static_cast<pthread_mutex_t *>(Lock)->__data;
}

RW_INLINE auto &rwlockFields(void *Lock) {
  return static_cast<pthread_rwlock_t *>(Lock)->__data;
}

RW_INLINE int lockWith(auto &Plain, auto &Try, auto &Timed, void *Lock,
                       Deadline Until) {
  if (Until.Is == Deadline::Type::Now)
    return Try.get()(Lock);
  if (Until.Is == Deadline::Type::Never)
    return Plain.get()(Lock);
  return Timed.get()(Lock, Until.Clock, Until.Time);
}

RW_INLINE int callLock(void *Lock, LockKind Kind, Deadline Until) {
  switch (Kind) {
  case LockKind::Mutex:
    return lockWith(Real_pthread_mutex_lock, Real_pthread_mutex_trylock,
                    Real_pthread_mutex_clocklock, Lock, Until);
  case LockKind::Read:
    return lockWith(Real_pthread_rwlock_rdlock, Real_pthread_rwlock_tryrdlock,
                    Real_pthread_rwlock_clockrdlock, Lock, Until);
  case LockKind::Write:
    return lockWith(Real_pthread_rwlock_wrlock, Real_pthread_rwlock_trywrlock,
                    Real_pthread_rwlock_clockwrlock, Lock, Until);
  case LockKind::Spin:
    break;
  }
  return Until.Is == Deadline::Type::Now ? RW_REAL(pthread_spin_trylock)(Lock)
                                         : RW_REAL(pthread_spin_lock)(Lock);
}

RW_INLINE int callUnlock(void *Lock, LockKind Kind) {
  if (Kind == LockKind::Mutex)
    return RW_REAL(pthread_mutex_unlock)(Lock);
  return Kind == LockKind::Spin ? RW_REAL(pthread_spin_unlock)(Lock)
                                : RW_REAL(pthread_rwlock_unlock)(Lock);
}

/// Whether a second lock by the exclusive owner fails instead of blocking.
bool refusesItsOwner(void *Lock, LockKind Kind) {
  if (Kind == LockKind::Mutex)
    return (mutexFields(Lock).__kind & TypeMask) == PTHREAD_MUTEX_ERRORCHECK;
  return Kind != LockKind::Spin;
}

/// Checked critical sections are longer, so more threads find a mutex taken,
/// and it is nearly always free again before a sleep would have begun. A thread
/// that keeps finding it taken looks ever less often, which lets the holder run
/// on with the data in its cache.
int spinForMutex(void *Lock) {
  constexpr unsigned Rounds = 8;
  constexpr uint64_t ShortestGap = 4'000;
  constexpr uint64_t LongestGap = 128'000;
  static RW_THREAD_LOCAL uint64_t Gap;
  static RW_THREAD_LOCAL uint64_t LastWin;
  Gap = cycles() - LastWin < 2 * Gap ? std::min(2 * Gap, LongestGap)
                                     : std::max(Gap / 2, ShortestGap);
  for (unsigned Round = 0; Round < Rounds; ++Round) {
    spinFor(Gap);
    if (loadShared(mutexFields(Lock).__lock))
      continue;
    if (const int Error = RW_REAL(pthread_mutex_trylock)(Lock);
        Error != EBUSY) {
      LastWin = cycles();
      return Error;
    }
  }
  return EBUSY;
}

[[gnu::noinline]] int waitForLock(void *Lock, LockKind Kind, Pc Caller) {
  if (Kind == LockKind::Mutex)
    if (const int Error = spinForMutex(Lock); Error != EBUSY)
      return Error;
  bool WillBlock = false;
  {
    const RuntimeScope Scope;
    noteObjectUse(Scope.thread(), useOf(Lock, Caller));
    const HeldLock *Held = CurrentActor->Held.find(addressOf(Lock));
    WillBlock = !Held || Held->IsShared || !refusesItsOwner(Lock, Kind);
  }
  if (WillBlock)
    startWaiting(
        {Kind == LockKind::Read ? Need::Type::ReadLock : Need::Type::Lock,
         addressOf(Lock)},
        Caller);
  const int Error = realLock(Lock, Kind, Deadline::never());
  stopWaiting();
  return Error;
}

/// The step that may block.
RW_INLINE int takeLock(void *Lock, LockKind Kind, Deadline Until, Pc Caller) {
  if (isScheduled())
    return scheduled::lock(Lock, Kind, Until, Caller);
  if (Until.Is != Deadline::Type::Never)
    return callLock(Lock, Kind, Until);
  const int Error = callLock(Lock, Kind, Deadline::now());
  return Error == EBUSY ? waitForLock(Lock, Kind, Caller) : Error;
}

RW_INLINE void afterLock(void *Lock, LockKind Kind, bool MayBlock, Pc Caller) {
  LockUse Use{useOf(Lock, Caller), Kind == LockKind::Read, MayBlock};
  if (Kind == LockKind::Mutex) {
    auto &Fields = mutexFields(Lock);
    Use.IsProcessShared = Fields.__kind & ProcessSharedFlag;
    // Only a robust mutex is ever on a list.
    if (!(Fields.__kind & RobustFlag))
      Use.SpareWord = reinterpret_cast<uint64_t *>(&Fields.__list.__prev);
  } else if (Kind != LockKind::Spin) {
    Use.IsProcessShared = rwlockFields(Lock).__shared;
    Use.SpareWord = &rwlockFields(Lock).__pad2;
  }
  const RuntimeScope Scope;
  if (!CurrentActor->InsideAnnotatedLock) [[likely]]
    noteLocked(*CurrentActor, Use);
}

[[gnu::cold]] void onStrayUnlock(void *Lock, LockKind Kind, Pc Caller) {
  const int Type = Kind == LockKind::Mutex
                       ? mutexFields(Lock).__kind & (TypeMask | RobustFlag)
                       : PTHREAD_MUTEX_NORMAL;
  // For these, asking and being told EPERM is the documented way.
  if (Type == PTHREAD_MUTEX_ERRORCHECK || Type >= RobustFlag)
    return;
  noteStrayUnlock(*CurrentActor, useOf(Lock, Caller),
                  Type != PTHREAD_MUTEX_RECURSIVE);
}

RW_INLINE bool beforeUnlock(void *Lock, LockKind Kind, Pc Caller) {
  const RuntimeScope Scope;
  if (CurrentActor->InsideAnnotatedLock ||
      noteUnlocking(*CurrentActor, useOf(Lock, Caller))) [[likely]]
    return true;
  onStrayUnlock(Lock, Kind, Caller);
  return false;
}

[[gnu::cold]] void onInvalidMutex(void *Mutex, Pc Caller) {
  const RuntimeScope Scope;
  noteObjectUse(Scope.thread(), useOf(Mutex, Caller));
  if (mutexFields(Mutex).__kind == DestroyedKind)
    reportMisuse(*CurrentActor, "lock of a destroyed mutex", "locks mutex",
                 useOf(Mutex, Caller));
}

RW_INLINE int lock(void *Lock, LockKind Kind, Deadline Until, Pc Caller) {
  if (isPassingThrough()) [[unlikely]]
    return realLock(Lock, Kind, Until);
  const int Error = takeLock(Lock, Kind, Until, Caller);
  if (!Error || Error == EOWNERDEAD) [[likely]]
    afterLock(Lock, Kind, Until.Is == Deadline::Type::Never, Caller);
  else if (Error == EINVAL && Kind == LockKind::Mutex)
    onInvalidMutex(Lock, Caller);
  return Error;
}

RW_INLINE int unlock(void *Lock, LockKind Kind, Pc Caller) {
  if (isPassingThrough()) [[unlikely]]
    return realUnlock(Lock, Kind);
  if (isScheduled())
    scheduled::point(StepKind::Unlock, Lock, Caller);
  beforeUnlock(Lock, Kind, Caller);
  return callUnlock(Lock, Kind);
}

/// One copy of the code, for the calls that are not worth their own.
[[gnu::noinline]] int lockAny(void *Lock, LockKind Kind, Deadline Until,
                              Pc Caller) {
  return lock(Lock, Kind, Until, Caller);
}

void initializeLock(Call &C, void *Lock) { resetObject(Lock, C.caller()); }

void initializeSpinLock(Call &C, void *Lock, int IsProcessShared) {
  resetObject(Lock, C.caller());
  if (!IsProcessShared)
    return;
  const RuntimeScope Scope;
  LockState::at(addressOf(Lock)).IsProcessShared = true;
}

void destroyLock(Call &C, void *Lock) {
  // libc refuses to destroy a locked mutex, which then remains in use.
  const bool IsGone = C.run<int>() != EBUSY;
  const RuntimeScope Scope;
  noteLockDestroyed(*CurrentActor, useOf(Lock, C.caller()), IsGone);
}

} // namespace

int realLock(void *Lock, LockKind Kind, Deadline Until) {
  return callLock(Lock, Kind, Until);
}

int realUnlock(void *Lock, LockKind Kind) { return callUnlock(Lock, Kind); }

bool beforeMutexUnlock(void *Mutex, Pc Caller) {
  return beforeUnlock(Mutex, LockKind::Mutex, Caller);
}

void afterMutexLock(void *Mutex, Pc Caller) {
  afterLock(Mutex, LockKind::Mutex, true, Caller);
}

RW_DEFINE_SYMBOL(int, pthread_mutex_lock, void *Lock) {
  return lock(Lock, LockKind::Mutex, Deadline::never(), RW_CALLER_PC());
}

RW_DEFINE_SYMBOL(int, pthread_mutex_unlock, void *Lock) {
  return unlock(Lock, LockKind::Mutex, RW_CALLER_PC());
}

RW_DEFINE_SYMBOL(int, pthread_rwlock_unlock, void *Lock) {
  return unlock(Lock, LockKind::Write, RW_CALLER_PC());
}

RW_DEFINE_SYMBOL(int, pthread_spin_unlock, void *Lock) {
  return unlock(Lock, LockKind::Spin, RW_CALLER_PC());
}

RW_DEFINE_SYMBOL(int, mtx_unlock, void *Lock) {
  return toC11Result(unlock(Lock, LockKind::Mutex, RW_CALLER_PC()));
}

#define RW_LOCK(Name, Kind, Convert, Until, ...)                               \
  RW_DEFINE_SYMBOL(int, Name, void *Lock __VA_OPT__(, ) __VA_ARGS__) {         \
    return Convert(                                                            \
        lockAny(Lock, LockKind::Kind, Deadline::Until, RW_CALLER_PC()));       \
  }
#define RW_TIMED_LOCKS(Timed, OnClock, Kind)                                   \
  RW_LOCK(Timed, Kind, int, at(Time), const timespec *Time)                    \
  RW_LOCK(OnClock, Kind, int, at(Clock, Time), clockid_t Clock,                \
          const timespec *Time)

RW_LOCK(pthread_mutex_trylock, Mutex, int, now())
RW_TIMED_LOCKS(pthread_mutex_timedlock, pthread_mutex_clocklock, Mutex)
RW_LOCK(pthread_rwlock_rdlock, Read, int, never())
RW_LOCK(pthread_rwlock_tryrdlock, Read, int, now())
RW_TIMED_LOCKS(pthread_rwlock_timedrdlock, pthread_rwlock_clockrdlock, Read)
RW_LOCK(pthread_rwlock_wrlock, Write, int, never())
RW_LOCK(pthread_rwlock_trywrlock, Write, int, now())
RW_TIMED_LOCKS(pthread_rwlock_timedwrlock, pthread_rwlock_clockwrlock, Write)
RW_LOCK(pthread_spin_lock, Spin, int, never())
RW_LOCK(pthread_spin_trylock, Spin, int, now())
RW_LOCK(mtx_lock, Mutex, toC11Result, never())
RW_LOCK(mtx_trylock, Mutex, toC11Result, now())
RW_LOCK(mtx_timedlock, Mutex, toC11Result, at(Time), const timespec *Time)

RW_MODEL(pthread_mutex_init, initializeLock)
RW_MODEL(pthread_rwlock_init, initializeLock)
RW_MODEL(pthread_spin_init, initializeSpinLock)
RW_MODEL(mtx_init, initializeLock)
RW_MODEL(pthread_mutex_destroy, destroyLock)
RW_MODEL(pthread_rwlock_destroy, destroyLock)
RW_MODEL(pthread_spin_destroy, destroyLock)
RW_MODEL(mtx_destroy, destroyLock)

// What libraries built against glibc before 2.34 may call.
RW_INTERCEPTOR_ALIAS(__pthread_mutex_lock, pthread_mutex_lock);
RW_INTERCEPTOR_ALIAS(__pthread_mutex_trylock, pthread_mutex_trylock);
RW_INTERCEPTOR_ALIAS(__pthread_mutex_unlock, pthread_mutex_unlock);

} // namespace racewindow

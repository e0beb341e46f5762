// Locks and semaphores stay libc's own: the scheduler reads their words to tell
// when a real call would not block. Conditions and barriers are replaced.
#include "intercept/Cleanup.h"
#include "intercept/scheduled/Waiting.h"
#include "schedule/Steps.h"
#include "schedule/Waiters.h"
#include "schedule/state/State.h"

#include <linux/futex.h>
#include <semaphore.h>

namespace racewindow::scheduled {
namespace {

// How glibc keeps the state of its locks.
constexpr int MutexTypeMask = 3;
constexpr int RobustFlag = 16;
constexpr int PriorityProtectFlag = 64;
constexpr int BelowPriorityCeiling = (1 << 19) - 1;
constexpr unsigned WriteLocked = 2;
constexpr unsigned ReaderShift = 3;
constexpr unsigned MonotonicConditionFlag = 2;

const auto &mutexAt(const void *Lock) {
  return static_cast<const pthread_mutex_t *>(Lock)->__data;
}

const auto &rwlockAt(const void *Lock) {
  return static_cast<const pthread_rwlock_t *>(Lock)->__data;
}

bool hasEnded(int SystemId) {
  return std::ranges::any_of(allTasks(), [&](const Task *Each) {
    return Each->HasEnded && Each->SystemId == SystemId;
  });
}

// A thread chooses its successor just before it dies, which is when the kernel
// frees its robust mutexes.
bool isMutexFree(const void *Lock) {
  const int Kind = mutexAt(Lock).__kind;
  const int Holder =
      mutexAt(Lock).__lock &
      (Kind & PriorityProtectFlag ? BelowPriorityCeiling : FUTEX_TID_MASK);
  return !Holder || ((Kind & RobustFlag) && hasEnded(Holder));
}

bool isSpinLockFree(const void *Lock) {
  return *static_cast<const int *>(Lock) > 0;
}

bool isWriteLocked(const void *Lock) {
  return rwlockAt(Lock).__readers & WriteLocked;
}

bool hasReaders(const void *Lock) {
  return rwlockAt(Lock).__readers >> ReaderShift;
}

/// Its waiting writers keep new readers out, and are its waiters here.
bool prefersWriters(const void *Lock) {
  return rwlockAt(Lock).__flags == PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP;
}

bool isPromisedToWriter(const void *Lock) {
  return hasReaders(Lock) && countWaiters(addressOf(Lock));
}

bool isReadable(const void *Lock) {
  return !isWriteLocked(Lock) && !isPromisedToWriter(Lock);
}

bool isWritable(const void *Lock) {
  return !isWriteLocked(Lock) && !hasReaders(Lock);
}

/// Whether libc answers the owner's second call at once, one way or the other.
bool answersOwner(const void *Lock, LockKind Kind) {
  const int Self = ThisTask->SystemId;
  if (Kind != LockKind::Mutex)
    return Kind != LockKind::Spin && rwlockAt(Lock).__cur_writer == Self;
  const int Type = mutexAt(Lock).__kind & MutexTypeMask;
  return mutexAt(Lock).__owner == Self &&
         (Type == PTHREAD_MUTEX_RECURSIVE || Type == PTHREAD_MUTEX_ERRORCHECK);
}

Wait waitForLock(void *Lock, LockKind Kind, Pc Caller) {
  constexpr bool (*IsFree[])(const void *) = {isMutexFree, isSpinLockFree,
                                              isReadable, isWritable};
  const bool Reads = Kind == LockKind::Read;
  return {.What =
              stepOn(Reads ? StepKind::ReadLock : StepKind::Lock, Lock, Caller),
          .IsReady = IsFree[static_cast<size_t>(Kind)],
          .Context = Lock,
          .Action = Reads ? "waits to read-lock mutex" : "waits for mutex"};
}

int acquired(int Error) {
  if (!Error || Error == EOWNERDEAD)
    noteAcquired();
  else
    noteOutcome(" (fails)");
  return Error;
}

int awaitLock(const Wait &Next, void *Lock, LockKind Kind) {
  // Another process may get there first.
  for (;;) {
    if (await(Next) == WaitResult::TimedOut)
      return ETIMEDOUT;
    if (const int Error = realLock(Lock, Kind, Deadline::now()); Error != EBUSY)
      return acquired(Error);
  }
}

bool hasUnits(const void *Semaphore) {
  return *static_cast<const uint32_t *>(Semaphore) != 0;
}

} // namespace

void point(StepKind Kind, const volatile void *Object, Pc Caller) {
  reach(stepOn(Kind, Object, Caller));
  if (Kind == StepKind::Post)
    noteEffect();
}

int lock(void *Lock, LockKind Kind, Deadline Until, Pc Caller) {
  if (Until.Is == Deadline::Type::Now) {
    point(StepKind::TryLock, Lock, Caller);
    const bool Defers = Kind == LockKind::Read && isPromisedToWriter(Lock);
    return acquired(Defers ? EBUSY : realLock(Lock, Kind, Until));
  }
  Wait Next = waitForLock(Lock, Kind, Caller);
  if (answersOwner(Lock, Kind)) {
    reach(Next.What);
    return acquired(realLock(Lock, Kind, Deadline::never()));
  }
  const std::optional<VirtualTime> Due = deadlineOf(Until);
  Next.Deadline = Due.value_or(0);
  const bool Queues = Kind == LockKind::Write && prefersWriters(Lock);
  if (Queues) {
    point(StepKind::Wait, Lock, Caller);
    joinWaiters(addressOf(Lock));
  }
  const int Error = awaitLock(Next, Lock, Kind);
  if (Queues)
    leaveWaiters();
  return Error == ETIMEDOUT && !Due ? EINVAL : Error;
}

void startConditionWait(void *Condition, void *Mutex, Pc Caller) {
  point(StepKind::Wait, Condition, Caller);
  joinWaiters(addressOf(Condition));
  Step Unlock = stepOn(StepKind::Unlock, Mutex, Caller);
  Unlock.Operand = addressOf(Condition);
  reach(Unlock);
}

int finishConditionWait(void *Condition, void *Mutex, Deadline Until,
                        Pc Caller) {
  if (Until.Is == Deadline::Type::Timed &&
      (static_cast<pthread_cond_t *>(Condition)->__data.__wrefs &
       MonotonicConditionFlag))
    Until.Clock = CLOCK_MONOTONIC;
  const std::optional<VirtualTime> Due = deadlineOf(Until);
  if (const int Error = Due ? realUnlock(Mutex, LockKind::Mutex) : EINVAL) {
    leaveWaiters();
    return Error;
  }
  const Wait Next{.What = stepOn(StepKind::Wake, Condition, Caller),
                  .Deadline = *Due,
                  .Action = "waits for a notification of condition",
                  .EndsOn = Interruption::Cancellation,
                  .MayEndSpuriously = true};
  WaitResult Result = WaitResult::Ready;
  int LockError = 0;
  callWithCleanup([&] { Result = awaitOrCancel(Next, awaitWakeUp); },
                  [&](Ending) {
                    leaveWaiters();
                    LockError =
                        lock(Mutex, LockKind::Mutex, Deadline::never(), Caller);
                  });
  if (Result == WaitResult::TimedOut)
    promiseReading(*Due);
  return LockError ? LockError : errorOf(Result);
}

void notify(void *Condition, bool All, Pc Caller) {
  point(StepKind::Notify, Condition, Caller);
  if (!wakeWaiters(addressOf(Condition), All ? UINT32_MAX : 1))
    noteOutcome(" (nobody waits)");
}

int takeSemaphore(void *Semaphore, Deadline Until, Pc Caller) {
  const std::optional<VirtualTime> Due = deadlineOf(Until);
  if (!Due)
    return EINVAL;
  const Step Take = stepOn(StepKind::Take, Semaphore, Caller);
  const bool Tries = Until.Is == Deadline::Type::Now;
  for (;;) {
    if (Tries)
      reach(Take);
    else if (const int Error = errorOf(awaitOrCancel(
                 {Take, hasUnits, Semaphore, *Due, "waits for semaphore",
                  Until.Time ? Interruption::AnyHandler
                             : Interruption::UnlessRestart})))
      return Error;
    const RuntimeScope PassThrough;
    if (sem_trywait(static_cast<sem_t *>(Semaphore)) == 0)
      return 0;
    if (Tries)
      return errno;
  }
}

void operateOnLargeAtomic(const void *Object, size_t Size, bool IsLoad,
                          Pc Caller) {
  point(IsLoad ? StepKind::Load : StepKind::Update, Object, Caller);
  if (!IsLoad)
    noteEffect();
  const RuntimeScope Scope;
  noteObjectForState(addressOf(Object), Size);
}

int passBarrier(void *Barrier, unsigned Count, Pc Caller) {
  if (!Count)
    refuse(
        {"the scheduler does not model a barrier that another process made"});
  const Address Object = addressOf(Barrier);
  if (countWaiters(Object) + 1 == Count) {
    wakeWaiters(Object, Count);
    return PTHREAD_BARRIER_SERIAL_THREAD;
  }
  joinWaiters(Object);
  awaitWakeUp({.What = stepOn(StepKind::Wake, Barrier, Caller),
               .Action = "waits at barrier"});
  return 0;
}

void awaitInitialization(const uint32_t *Word, uint32_t Running, Pc Caller) {
  const std::pair Awaited(Word, Running);
  Wait Next{.What = stepOn(StepKind::Lock, Word, Caller),
            .IsReady =
                [](const void *Erased) {
                  const auto [At, Bits] =
                      *static_cast<decltype(&Awaited)>(Erased);
                  return (*At & Bits) != Bits;
                },
            .Context = &Awaited,
            .Action = "waits for the initialization guarded by"};
  Next.What.IsIrregular = true;
  await(Next);
}

} // namespace racewindow::scheduled

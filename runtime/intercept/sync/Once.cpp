// One-time initialization: once flags and the guards of static locals. These
// replace the libraries' functions, which a statically linked C++ library would
// leave us no way to call.
#include "intercept/sync/Once.h"

#include "intercept/Cleanup.h"
#include "intercept/scheduled/Scheduled.h"
#include "intercept/sync/Futex.h"
#include "intercept/sync/Objects.h"

#include <climits>
#include <linux/futex.h>

namespace racewindow {
namespace {

// The values that glibc and libstdc++ give the word.
constexpr uint32_t Fresh = 0;
constexpr uint32_t GuardDone = 1;
constexpr uint32_t FlagDone = 2;
constexpr uint32_t Running = 1U << 8;
constexpr uint32_t HasWaiters = 1U << 16;

constexpr unsigned ForkCountShift = 24;
uint32_t ForkCount;

void afterClaim(const uint32_t *Word, bool IsMine) {
  if (isPassingThrough())
    return;
  const RuntimeScope Scope;
  acquire(Scope.thread(), addressOf(Word));
  if (IsMine)
    storeShared(LockState::at(addressOf(Word)).Owner, CurrentActor);
}

/// Waits for any initialization in progress, and returns whether it is now the
/// caller's turn to do it.
bool claim(uint32_t *Word, uint32_t Done, Pc Caller) {
  const uint32_t Mine = Running | (ForkCount << ForkCountShift);
  // Libraries pass their own finished flags all the time.
  if (isScheduled() && (!(*Word & Done) || responsibleFor(Caller)))
    scheduled::awaitInitialization(Word, Mine, Caller);
  for (uint32_t Seen = loadShared(*Word); !(Seen & Done);
       Seen = loadShared(*Word)) {
    const bool IsTaken = (Seen & ~HasWaiters) == Mine;
    const uint32_t Next = IsTaken ? Mine | HasWaiters : Mine;
    if (!__atomic_compare_exchange_n(Word, &Seen, Next, false, __ATOMIC_ACQUIRE,
                                     __ATOMIC_RELAXED))
      continue;
    if (!IsTaken) {
      afterClaim(Word, true);
      return true;
    }
    startWaiting({Need::Type::Initialization, addressOf(Word)}, Caller);
    futex(Word, FUTEX_WAIT_PRIVATE, Next, 0, 0, 0, Caller);
    stopWaiting();
  }
  afterClaim(Word, false);
  return false;
}

/// A failed attempt, too, happens before the next.
void finish(uint32_t *Word, uint32_t Outcome, Pc Caller) {
  if (isScheduled())
    scheduled::point(StepKind::Unlock, Word, Caller);
  if (!isPassingThrough()) {
    const RuntimeScope Scope;
    if (LockState *State = LockState::find(addressOf(Word)))
      storeShared(State->Owner, nullptr);
    release(Scope.thread(), addressOf(Word));
  }
  if (__atomic_exchange_n(Word, Outcome, __ATOMIC_RELEASE) & HasWaiters)
    futex(Word, FUTEX_WAKE_PRIVATE, INT_MAX, 0, 0, 0, Caller);
}

} // namespace

void abandonInitializations() { ++ForkCount; }

RW_DEFINE_SYMBOL(int, pthread_once, uint32_t *Flag, void (*Initialize)()) {
  const Pc Caller = RW_CALLER_PC();
  if (!claim(Flag, FlagDone, Caller))
    return 0;
  callWithCleanup(Initialize, [&](Ending How) {
    finish(Flag, How == Ending::Returned ? FlagDone : Fresh, Caller);
  });
  return 0;
}

RW_INTERCEPTOR_ALIAS(__pthread_once, pthread_once);
RW_INTERCEPTOR_ALIAS(call_once, pthread_once);

RW_DEFINE_SYMBOL(int, __cxa_guard_acquire, uint32_t *Word) {
  return claim(Word, GuardDone, RW_CALLER_PC());
}

RW_DEFINE_SYMBOL(void, __cxa_guard_release, uint32_t *Word) {
  finish(Word, GuardDone, RW_CALLER_PC());
}

RW_DEFINE_SYMBOL(void, __cxa_guard_abort, uint32_t *Word) {
  finish(Word, Fresh, RW_CALLER_PC());
}

RW_INTERCEPTOR_ALIAS(__racewindow_guard_acquire, __cxa_guard_acquire);
RW_INTERCEPTOR_ALIAS(__racewindow_guard_release, __cxa_guard_release);
RW_INTERCEPTOR_ALIAS(__racewindow_guard_abort, __cxa_guard_abort);

} // namespace racewindow

#include "intercept/scheduled/Waiting.h"
#include "schedule/Waiters.h"
#include "support/Syscall.h"

#include <linux/futex.h>

namespace racewindow::scheduled {
namespace {

long wait(const uint32_t *Word, uint32_t Expected,
          std::optional<VirtualTime> Due, uint32_t Bits, Pc Caller) {
  if (!Due || !Bits)
    return -EINVAL;
  Step Check = stepOn(StepKind::Wait, Word, Caller);
  Check.Operand = Expected;
  reach(Check);
  if (loadShared(*Word) != Expected)
    return -EAGAIN;
  joinWaiters(addressOf(Word), Bits);
  const Wait Next{.What = stepOn(StepKind::Wake, Word, Caller),
                  .Deadline = *Due,
                  .Action = "waits on futex",
                  .EndsOn = *Due == Never ? Interruption::UnlessRestart
                                          : Interruption::AnyHandler,
                  .MayEndSpuriously = true};
  WaitResult Result = WaitResult::Disturbed;
  while (Result == WaitResult::Disturbed)
    Result = awaitWakeUp(Next);
  if (Result == WaitResult::TimedOut)
    promiseReading(*Due);
  return -errorOf(Result);
}

// The kernel wakes one even if it is asked for none.
uint32_t wake(const uint32_t *Word, long Most, uint32_t Bits = AllBits) {
  rawSyscall(SYS_futex, Word, FUTEX_WAKE_BITSET, Most, 0, 0, Bits);
  return wakeWaiters(addressOf(Word), std::max(static_cast<int>(Most), 1),
                     Bits);
}

bool holdsAfterOperation(uint32_t Encoded, int Old) {
  const int Bound = static_cast<int>(Encoded << 20) >> 20;
  const bool Results[] = {Old == Bound, Old != Bound,
                          Old<Bound, Old <= Bound, Old> Bound, Old >= Bound};
  const size_t Comparison = (Encoded >> 24) & 15;
  return Comparison < std::size(Results) && Results[Comparison];
}

} // namespace

long futex(uint32_t *Word, long Operation, long Value, long Timeout,
           long OtherWord, long OtherValue, Pc Caller) {
  const int Command = static_cast<int>(Operation) & FUTEX_CMD_MASK;
  const timespec *Time = pointerTo<timespec>(Timeout);
  const auto Third = static_cast<uint32_t>(OtherValue);
  switch (Command) {
  case FUTEX_WAIT:
    return wait(Word, Value, Time ? deadlineAfter(*Time) : Never, AllBits,
                Caller);
  case FUTEX_WAIT_BITSET: {
    const clockid_t Clock =
        Operation & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    return wait(Word, Value, deadlineOf(Deadline::at(Clock, Time)), Third,
                Caller);
  }
  case FUTEX_WAKE:
  case FUTEX_WAKE_BITSET:
    point(StepKind::Notify, Word, Caller);
    return wake(Word, Value, Command == FUTEX_WAKE ? AllBits : Third);
  case FUTEX_REQUEUE:
  case FUTEX_CMP_REQUEUE: {
    point(StepKind::System, Word, Caller);
    if (Command == FUTEX_CMP_REQUEUE && loadShared(*Word) != Third)
      return -EAGAIN;
    const uint32_t Woken = wakeWaiters(addressOf(Word), Value);
    return Woken + wakeWaiters(addressOf(Word), Timeout, AllBits, OtherWord);
  }
  case FUTEX_WAKE_OP: {
    point(StepKind::System, Word, Caller);
    const uint32_t *Other = pointerTo<uint32_t>(OtherWord);
    const auto Old = static_cast<int>(loadShared(*Other));
    if (const long Error =
            rawSyscall(SYS_futex, Word, Operation, 0, 0, Other, Third);
        Error < 0)
      return Error;
    noteEffect();
    const uint32_t Woken = wake(Word, Value);
    return Woken + (holdsAfterOperation(Third, Old) ? wake(Other, Timeout) : 0);
  }
  default:
    refuse({"the scheduler does not model futexes with priority inheritance"});
  }
}

} // namespace racewindow::scheduled

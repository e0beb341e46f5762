// A scheduling point, from the side of the thread that reaches it.
#include "schedule/Scheduler.h"

#include "detect/Stack.h"
#include "report/SignalMask.h"
#include "schedule/AccessLog.h"
#include "schedule/Answer.h"
#include "schedule/Clock.h"
#include "schedule/Decide.h"
#include "schedule/Process.h"
#include "schedule/Properties.h"
#include "schedule/Session.h"
#include "schedule/Sites.h"
#include "schedule/Spin.h"
#include "schedule/state/Position.h"
#include "schedule/state/State.h"

#include <cerrno>

namespace racewindow {
namespace {

using Interruption = Wait::Interruption;

uint32_t contextOf(SiteId Site) {
  constexpr uint32_t Callers = 6;
  const abi::FastState &State = *__racewindow_state;
  uint64_t Hash = mixHash(0, Site);
  for (uint32_t I = std::min(State.Depth, Callers); I; --I)
    Hash = mixHash(Hash, siteOf(returnAddressAt(State, State.Depth - I)));
  return static_cast<uint32_t>(Hash);
}

/// Whether the step needs no decision.
bool goesStraightOn(Task &Self, const Wait &Next) {
  if (Self.isInterrupted())
    return false;
  if (Self.ProcessorHolds && Self.isReady())
    return true;
  if (IsSearching || Self.AcceptsSignal || Next.What.Kind == StepKind::Create)
    return false;
  if (Next.What.Kind != StepKind::Sleep || Next.Deadline == Never ||
      hasTimers())
    return Self.isReady();
  advanceClockTo(Next.Deadline);
  return true;
}

Choice takeTurn(Task &Self, const Wait &Next) {
  Self.Next = &Next;
  Self.Who = CurrentActor;
  Self.OnHost = &ThisHost;
  Self.AccessesSinceStep = 0;
  if (Next.What.Kind != StepKind::Yield)
    Self.Spin.Repeats = 0;
  Self.AcceptsSignal =
      Next.What.Kind != StepKind::End && mayGetSignalUnderTest();
  ++session().Outcome.Heartbeat;
  session().Outcome.MayAwaitSymbolizer = false;
  testInvariants(Next.What.Site);
  if (goesStraightOn(Self, Next))
    return {Choice::Type::Run, Self.Id};
  if (!IsSearching)
    beginSearch();

  Self.Site = siteOf(Next.What.Site);
  Self.Context = contextOf(Self.Site);
  Self.Frames = Next.What.Site ? currentStack(Next.What.Site) : EmptyChain;
  Self.IsYielding = isYield(Self);
  completeLoggedWrites();
  capturePosition(Self);
  if (Task &Chosen = decideNext(Self); &Chosen != &Self)
    handOver(Self, Chosen);
  return Self.Granted;
}

constexpr bool changesLockWord(StepKind Kind) {
  using enum StepKind;
  return Kind == Lock || Kind == ReadLock || Kind == TryLock ||
         Kind == Unlock || Kind == Take || Kind == Post;
}

/// Whether the handlers that are about to run end such a wait.
bool signalsInterrupt(Interruption EndsOn) {
  if (!ThisHost.HasDeferredSignal || EndsOn < Interruption::UnlessRestart)
    return false;
  const uint64_t Pending = pendingSignals();
  for (int Signal = 1; Signal < NSIG; ++Signal) {
    if (!(Pending & signalBit(Signal)))
      continue;
    const Disposition Is = dispositionOf(Signal);
    if (Is.HasHandler && (!Is.Restarts || EndsOn == Interruption::AnyHandler))
      return true;
  }
  return false;
}

/// Empty if the thread was interrupted and has yet to take its step. Signals
/// wait for the scope to end, so handlers run just before this returns.
std::optional<WaitResult> awaitOnce(Task &Self, const Wait &Next) {
  const RuntimeScope Scope;
  const Choice Granted = takeTurn(Self, Next);
  if (Granted.type() == Choice::Type::Signal)
    rawSyscall(SYS_tgkill, rawSyscall(SYS_getpid), Self.SystemId,
               plan().Model.Signal);
  const bool IsInterrupted = Self.isInterrupted();
  const bool IsReady =
      Granted.type() == Choice::Type::Spurious || Self.isReady();
  Self.IsInterrupted = false;
  Self.Next = nullptr;
  if (!IsInterrupted) {
    resumeFromPosition(Self, Next.What, IsReady);
    if (changesLockWord(Next.What.Kind))
      noteObjectForState(Next.What.Object, 1);
    return IsReady ? WaitResult::Ready : WaitResult::TimedOut;
  }
  if (!IsReady && signalsInterrupt(Next.EndsOn))
    return WaitResult::Interrupted;
  if (Next.EndsOn != Interruption::None)
    return WaitResult::Disturbed;
  return std::nullopt;
}

} // namespace

WaitResult await(const Wait &Next) {
  Task &Self = *ThisTask;
  const int SavedErrno = errno;
  std::optional<WaitResult> Result;
  while (!Result) {
    Result = awaitOnce(Self, Next);
    if (Self.Errand)
      std::exchange(Self.Errand, nullptr)();
  }
  errno = SavedErrno;
  return *Result;
}

void holdProcessor(int Change) {
  ThisTask->ProcessorHolds +=
      Change > 0 || ThisTask->ProcessorHolds ? Change : 0;
}

} // namespace racewindow

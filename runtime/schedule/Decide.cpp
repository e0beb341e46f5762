// Fairness follows Musuvathi and Qadeer (PLDI 2008): a thread that yields is
// held back while another that can run has not run since its previous yield.
// For loops that never yield, a thread that has been passed over for long holds
// back all others.
#include "schedule/Decide.h"

#include "report/SignalMask.h"
#include "schedule/Answer.h"
#include "schedule/Clock.h"
#include "schedule/Deadlock.h"
#include "schedule/Idle.h"
#include "schedule/Process.h"
#include "schedule/Session.h"
#include "schedule/Spin.h"
#include "schedule/Steps.h"

namespace racewindow {
namespace {

/// Longer than the bounded spinning of libraries before they block.
constexpr uint64_t YieldsThatIdle = 24;

/// What a Compute step counts as.
constexpr uint64_t StepsPerSlice = 100;

constexpr uint64_t StepsPerTick = 1000;
constexpr VirtualTime Tick = 10 * Millisecond;

constinit Immortal<Vector<Option>> Offered;
uint64_t StepCount;
unsigned OverdueCount;
bool HasDeliveredSignal;

Task &taskOf(const Option &Each) { return *allTasks()[Each.Is.number()]; }

bool isOrdinary(const Option &Each) { return Each.Rank == Standing::Ordinary; }

void offer(const Task &Each) {
  const Wait &Next = *Each.Next;
  Option Own{Next.What.Object, Each.Site, Each.Context,
             Choice(Choice::Type::Run, Each.Id), Next.What.Kind};
  if (Each.isInterrupted())
    Own.Kind = StepKind::Handle;
  else if (Next.Deadline > currentTime() && !Each.isReady())
    Own.Rank = Next.Deadline == Never ? Standing::Blocked : Standing::Early;
  Offered->push(Own);

  const bool IsWaiting = !isOrdinary(Own);
  Own.Rank = Standing::Unusual;
  if (IsWaiting && Next.MayEndSpuriously && !Each.HasWokenSpuriously &&
      plan().Model.HasSpuriousWakeUps) {
    Own.Is = Choice(Choice::Type::Spurious, Each.Id);
    Offered->push(Own);
  }
  if (Each.AcceptsSignal && !HasDeliveredSignal) {
    session().Outcome.OffersSignal = true;
    Own.Is = Choice(Choice::Type::Signal, Each.Id);
    Own.Kind = StepKind::Handle;
    Offered->push(Own);
  }
}

VirtualTime earliestDeadline() {
  VirtualTime Earliest = Never;
  for (const Option &Each : *Offered)
    if (Each.Rank == Standing::Early)
      Earliest = std::min(Earliest, taskOf(Each).Next->Deadline);
  return Earliest;
}

/// Lets time pass when no thread can run, or all that can are spinning.
void listOptions(const Task &Current) {
  for (;;) {
    Offered->clear();
    for (const Task *Each : liveTasks())
      offer(*Each);
    checkForWaitCycle(Current);
    const size_t Runnable = std::ranges::count_if(*Offered, isOrdinary);
    if (idleYields() < YieldsThatIdle * Runnable)
      return;
    const VirtualTime Earliest = earliestDeadline();
    if (fireAlarmBefore(Earliest) || (!Runnable && awaitOutsideWorld(Earliest)))
      continue;
    if (!Runnable && Earliest == Never)
      reportDeadlock();
    for (Option &Each : *Offered)
      if (Each.Rank == Standing::Early &&
          taskOf(Each).Next->Deadline == Earliest)
        Each.Rank = Standing::Ordinary;
    return;
  }
}

bool yields(const Option &Each) {
  const Task &Of = taskOf(Each);
  return Each.Is.type() == Choice::Type::Run &&
         (Of.IsYielding || (Of.Next->Deadline != Never && !Of.isReady()));
}

void markPreemptions(const Task &Current) {
  const Choice GoOn(Choice::Type::Run, Current.Id);
  const bool WouldGoOn = std::ranges::any_of(*Offered, [&](const Option &Each) {
    return Each.Is == GoOn && isOrdinary(Each) && !yields(Each);
  });
  for (Option &Each : *Offered)
    Each.IsPreemption = WouldGoOn && Each.Is.number() != Current.Id;
}

/// Returns the option that has waited longest.
const Option &holdBackUnfair() {
  constexpr uint64_t LeastPatience = 64;
  const uint64_t Patience = std::max(
      LeastPatience, uint64_t{plan().Patience} >> std::min(OverdueCount, 32U));
  const Option *Oldest = nullptr;
  const Option *Overdue = nullptr;
  for (const Option &Each : *Offered) {
    if (!isOrdinary(Each))
      continue;
    if (!Oldest || taskOf(Each).LastRun < taskOf(*Oldest).LastRun)
      Oldest = &Each;
    if (!Overdue && taskOf(Each).PassedOver > Patience)
      Overdue = &Each;
  }
  OverdueCount += Overdue != nullptr;
  for (Option &Each : *Offered) {
    if (Each.Rank > Standing::Early)
      continue;
    if (Overdue
            ? &Each != Overdue
            : taskOf(*Oldest).LastRun < taskOf(Each).LastYield && yields(Each))
      Each.Rank = Standing::HeldBack;
  }
  return Overdue ? *Overdue : *Oldest;
}

void dropEarlyTimeouts() {
  for (Option &Each : *Offered) {
    if (Each.Rank != Standing::Early)
      continue;
    Each.Rank = Standing::Blocked;
    // Whether it is due depends on more than the state.
    session().Outcome.IsPruned = true;
  }
}

Choice defaultChoice(const Task &Current, const Option &Oldest) {
  const Option *Own = std::ranges::find_if(*Offered, [&](const Option &Each) {
    return Each.Is == Choice(Choice::Type::Run, Current.Id);
  });
  if (Own == Offered->end() || Own->Rank == Standing::Blocked)
    return std::ranges::find_if(*Offered, isOrdinary)->Is;
  return isOrdinary(*Own) && !yields(*Own) ? Own->Is : Oldest.Is;
}

// A test that sleeps while its workers run for ten seconds should not take
// millions of steps, so ticks double for as long as some sleep lasts.
void tickClock() {
  static VirtualTime Pace = Tick;
  VirtualTime Alarm = Never;
  for (const Option &Each : *Offered)
    if (Each.Kind == StepKind::Sleep && Each.Rank == Standing::Early)
      Alarm = std::min(Alarm, taskOf(Each).Next->Deadline);
  const VirtualTime Later = Alarm == Never
                                ? currentTime() + Tick
                                : std::min(Alarm, currentTime() + Pace);
  Pace = Alarm == Never || Later == Alarm ? Tick : std::min(2 * Pace, Alarm);
  advanceClockTo(Later);
}

void grant(const Option &Taken) {
  Task &Next = taskOf(Taken);
  const uint64_t Weight = Taken.Kind == StepKind::Compute ? StepsPerSlice : 1;
  for (const Option &Each : *Offered)
    if (isOrdinary(Each))
      taskOf(Each).PassedOver += Weight;
  if ((StepCount + Weight) / StepsPerTick != StepCount / StepsPerTick)
    tickClock();
  Next.LastRun = StepCount += Weight;
  Next.PassedOver = 0;
  if (yields(Taken))
    Next.LastYield = StepCount;

  Next.Granted = Taken.Is;
  Next.HasWokenSpuriously |= Taken.Is.type() == Choice::Type::Spurious;
  HasDeliveredSignal |= Taken.Is.type() == Choice::Type::Signal;
  const bool TimesOut = Taken.Is.type() == Choice::Type::Run &&
                        Taken.Kind != StepKind::Handle &&
                        Next.Next->Deadline != Never && !Next.isReady();
  if (TimesOut)
    advanceClockTo(Next.Next->Deadline);
  logStep(Next, Taken, TimesOut);
}

} // namespace

bool hasDeliveredSignal() { return HasDeliveredSignal; }

bool mayGetSignalUnderTest() {
  const int Signal = plan().Model.Signal;
  if (!Signal || HasDeliveredSignal || !dispositionOf(Signal).HasHandler)
    return false;
  uint64_t Blocked = 0;
  rawSyscall(SYS_rt_sigprocmask, SIG_BLOCK, 0, &Blocked, sizeof Blocked);
  return !(Blocked & signalBit(Signal));
}

Task &decideNext(Task &Current) {
  if (const Task *Scripted = scriptedTask())
    awaitScriptedReadiness(*Scripted);
  listOptions(Current);
  if (!plan().Model.HasEarlyTimeouts)
    dropEarlyTimeouts();
  markPreemptions(Current);
  const Choice Default = defaultChoice(Current, holdBackUnfair());
  const Option Taken = answer(*Offered, Default);
  grant(Taken);
  return taskOf(Taken);
}

} // namespace racewindow

#include "schedule/Cycle.h"

#include "report/Symbols.h"
#include "schedule/Clock.h"
#include "schedule/Findings.h"
#include "schedule/Session.h"
#include "schedule/Steps.h"

namespace racewindow {
namespace {

constexpr uint32_t LeastRepeats = 48;
constexpr uint32_t MostRepeats = 2000;
constexpr uint32_t StepBudget = 40'000;

/// The pause doubles this often, to about a year in all.
constexpr uint32_t GrowingPauses = 34;

bool runsInCycle(TaskId Id) {
  const std::span<const Choice> Cycle =
      session().Script.view().subspan(plan().CycleStart);
  return std::ranges::find(Cycle, Choice(Choice::Type::Run, Id)) != Cycle.end();
}

// Two calls of std::lock can back off from each other for ever, in theory. That
// is the library's affair, and nothing that the program could mend.
bool isBackOff(const Option &Taken) {
  if (Taken.Kind != StepKind::Unlock)
    return false;
  session().Outcome.MayAwaitSymbolizer = true;
  return std::ranges::any_of(
      resolveStack(allTasks()[Taken.Is.number()]->Frames).Frames,
      [](const Frame *Each) {
        return Each->IsLibrary &&
               (contains(Each->Function, "__lock_impl<") ||
                contains(Each->Function, "std::__1::lock<") ||
                contains(Each->Function, "std::lock<"));
      });
}

[[noreturn]] void reportLivelock() {
  Finding Found;
  Found.Kind = FindingKind::Livelock;
  Found.Detail = "a fair cycle of steps repeats for ever";
  const Task &Starved = *allTasks()[plan().StarvedTask];
  Found.Events.push(
      eventOf(Starved, "keeps running, and neither ends nor makes progress"));
  for (const Task *Each : liveTasks())
    if (Each != &Starved && runsInCycle(Each->Id))
      Found.Events.push(eventOf(*Each, "takes part in the cycle"));
  reportAndEnd(Found);
}

} // namespace

void followCycle(std::span<const Option> Options, const Option &Taken,
                 uint32_t Index, uint32_t Length) {
  const uint32_t Round = Index / Length;
  if (Round == 0) {
    if (isBackOff(Taken)) {
      session().Learned.push({Taken.Context, LearnedSite::Type::BackOff});
      endRun(RunEnd::Abandoned);
    }
    return;
  }
  stopLoggingSteps();
  const Option &Before =
      session().Trace.Items[plan().CycleStart + (Index % Length)].Taken;
  if (Taken.Site != Before.Site || Taken.Kind != Before.Kind)
    endRun(RunEnd::Diverged);
  // Only the pauses could make a thread due that the cycle leaves out.
  if (Round == GrowingPauses)
    for (const Option &Each : Options)
      if (Each.Is.type() == Choice::Type::Run &&
          Each.Rank != Standing::Blocked && !runsInCycle(Each.Is.number()))
        endRun(RunEnd::Diverged);
  if (Index % Length)
    return;
  if (Round <= GrowingPauses)
    advanceClockTo(currentTime() + (Millisecond << Round));
  if (Round >= std::clamp(StepBudget / Length, LeastRepeats, MostRepeats))
    reportLivelock();
}

} // namespace racewindow

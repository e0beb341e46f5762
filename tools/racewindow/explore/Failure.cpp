#include "explore/Failure.h"

#include "Command.h"
#include "report/KindName.h"

#include <cstring>
#include <sys/wait.h>

using namespace llvm;

namespace racewindow::tool {

std::optional<Symptom> Symptom::of(const Run &Ended) {
  if (Ended.Outcome.Is == RunEnd::Finding)
    return Symptom{Type::Finding, Ended.Outcome.Kind, Ended.Outcome.Site};
  if (Ended.Outcome.Is != RunEnd::Exited)
    return std::nullopt;
  if (WIFSIGNALED(Ended.WaitStatus))
    return Symptom{Type::Signal, unsigned(WTERMSIG(Ended.WaitStatus))};
  if (const unsigned Status = WEXITSTATUS(Ended.WaitStatus))
    return Symptom{Type::ExitStatus, Status};
  return std::nullopt;
}

std::string Symptom::describe() const {
  if (Is == Type::Signal)
    return "killed by signal " + std::to_string(Number) + " (" +
           strsignal(static_cast<int>(Number)) + ")";
  if (Is == Type::ExitStatus)
    return "exit status " + std::to_string(Number);
  return std::string(nameOf(static_cast<FindingKind>(Number)));
}

Failure Failure::of(const Run &Ended, Symptom Shown) {
  const Plan &Planned = Ended.Asked.Planned;
  Failure Found;
  Found.Shown = Shown;
  Found.Model = Planned.Model;
  Found.Script = Ended.choices();
  Found.Checksum = Ended.Outcome.Checksum;
  Found.StarvedTask = Planned.StarvedTask;
  if (Ended.Outcome.Kind == static_cast<uint8_t>(FindingKind::Livelock))
    Found.CycleStart = Planned.CycleStart;

  TaskId Running = 0;
  for (const TraceEntry &Each : Ended.taken()) {
    const Option &Step = Each.Taken;
    Found.Contexts.push_back(Step.Context);
    Found.Preemptions += Step.IsPreemption;
    Found.Oddities +=
        Step.Rank == Standing::Early || Step.Rank == Standing::Unusual;
    if (!Step.Is.isValue())
      Found.Switches +=
          std::exchange(Running, Step.Is.number()) != Step.Is.number();
  }
  Found.Points = Ended.Asked.Points;
  return Found;
}

Trial Failure::trial(ScriptMode Mode) const {
  Trial Again;
  Again.Planned.Model = Model;
  Again.Planned.Script = Mode;
  Again.Planned.Checksum = Checksum;
  Again.Planned.StepLimit = MaxSteps;
  Again.Planned.Patience = Plan::LeastPatience + Script.size();
  if (Mode != ScriptMode::Lenient) {
    Again.Planned.CycleStart = CycleStart;
    Again.Planned.StarvedTask = StarvedTask;
  }
  Again.Script = Script;
  Again.Points = Points;
  return Again;
}

// For a death that the runtime had no chance to see.
static void reportFromOutside(const Symptom &Shown) {
  const std::string_view Kind =
      nameOf(Shown.Is == Symptom::Type::Signal ? FindingKind::Crash
                                               : FindingKind::AssertionFailure);
  errs() << "RaceWindow: " << Kind << ": " << Shown.describe() << "\n"
         << "SUMMARY: RaceWindow: " << Kind << " <unknown>:0 in <unknown>\n";
}

Expected<bool> showFailure(const Target &Program, const Failure &Found,
                           ScriptMode Mode, Visibility How) {
  Trial Again = Found.trial(Mode);
  Again.Planned.PrintsReport = true;
  Again.Planned.TrapsAtFinding = How == Visibility::Debugged;
  if (Found.Shown.Is == Symptom::Type::ExitStatus)
    Again.Planned.FailingStatus = Found.Shown.Number;

  Runner Alone(Program, 1, How);
  Runner::acknowledgeInterruption();
  Expected<std::optional<Run>> Ended =
      Alone.runOne(std::move(Again), Clock::time_point::max());
  if (!Ended)
    return Ended.takeError();
  if (!*Ended)
    return failure("interrupted before the failure");
  const Run &Replayed = **Ended;
  if (Replayed.Outcome.Is == RunEnd::Finding)
    return true;

  const std::optional<Symptom> Shown = Symptom::of(Replayed);
  const bool IsFaithful =
      Shown == Found.Shown && Replayed.Outcome.Checksum == Found.Checksum;
  if (Shown && (IsFaithful || Mode == ScriptMode::Lenient)) {
    reportFromOutside(*Shown);
    return true;
  }
  if (Mode == ScriptMode::Lenient && Replayed.Outcome.Is == RunEnd::Exited)
    return false;
  if (Mode == ScriptMode::Lenient)
    return failure("the run did not end within the step limit");
  return failure(
      "the run diverged from the schedule, " +
      Twine(std::min(Replayed.Trace.size(), Found.Script.size())) + " of its " +
      Twine(Found.Script.size()) +
      " steps in: the arguments, input or libraries differ, or the program "
      "depends on something that changes from run to run");
}

} // namespace racewindow::tool

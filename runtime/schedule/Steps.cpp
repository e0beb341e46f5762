#include "schedule/Steps.h"

#include "report/Report.h"
#include "schedule/Answer.h"
#include "schedule/Findings.h"
#include "schedule/Session.h"

namespace racewindow {
namespace {

constinit Immortal<Vector<LoggedStep>> Log;
bool HasStopped;

const char *withThread(StepKind Kind, TaskId Id) {
  Text Words;
  Words << wordsFor(Kind) << " thread " << Id;
  return keepForever(Words.view()).data();
}

void name(ScheduleStep &Is, const Wait &Next, const Option &Taken) {
  Is.Action = wordsFor(Taken.Kind);
  if (Taken.Is.type() == Choice::Type::Signal)
    Is.Action = "signal arrives";
  else if (Taken.Kind == StepKind::Handle)
    return;
  else if (Next.What.Name)
    Is.Action = Next.What.Name;
  else if (Taken.Kind == StepKind::Create)
    Is.Action = withThread(Taken.Kind, allTasks().size());
  else if (Next.Joined)
    Is.Action = withThread(Taken.Kind, Next.Joined->Id);
  else if (Taken.Kind != StepKind::Start && Taken.Kind != StepKind::End)
    Is.Object = Next.What.Object;
}

bool isLoggingSteps() {
  return !Log->empty() && !HasStopped && !ThisTask->ProcessorHolds;
}

} // namespace

void logStep(const Task &By, const Option &Taken, bool TimesOut) {
  if (!plan().PrintsReport || HasStopped)
    return;
  LoggedStep &New = Log->push({});
  New.Is.Thread = numberOf(By);
  New.Is.Stack = Taken.Kind == StepKind::Start
                     ? extendChain(EmptyChain, By.Next->What.Site)
                     : By.Frames;
  New.Is.IsPreemption = Taken.IsPreemption;
  New.Is.StartsCycle = decisionCount() - 1 == plan().CycleStart;
  name(New.Is, *By.Next, Taken);
  if (Taken.Is.type() == Choice::Type::Spurious)
    New.Outcome = " (spuriously)";
  else if (TimesOut && Taken.Kind != StepKind::Sleep)
    New.Outcome = " (times out)";
  else if (Taken.Rank == Standing::Early)
    New.Outcome = " (ends while others can run)";
}

void stopLoggingSteps() { HasStopped = true; }

void noteOutcome(std::string_view Words) {
  if (!isLoggingSteps())
    return;
  const RuntimeScope Scope;
  Text Whole;
  Whole << Log->back().Outcome << Words;
  Log->back().Outcome = keepForever(Whole.view());
}

void noteValue(std::string_view Words, uint64_t Value, size_t Size) {
  if (!isLoggingSteps() || Size > sizeof Value)
    return;
  const RuntimeScope Scope;
  const unsigned Unused = 64 - (8 * Size);
  const int64_t Signed = static_cast<int64_t>(Value << Unused) >> Unused;
  Text Outcome;
  if (Signed == static_cast<int32_t>(Signed))
    Outcome << Words << Signed;
  else
    Outcome << Words << Hex{Value};
  noteOutcome(Outcome.view());
}

StackId lastStepOf(const Task &Of) {
  for (size_t I = Log->size(); I--;)
    if (const ScheduleStep &Each = (*Log)[I].Is;
        Each.Thread == numberOf(Of) && Each.Stack)
      return Each.Stack;
  return EmptyChain;
}

void listSteps(Vector<ScheduleStep> &Steps) {
  constexpr size_t MostListed = 5000;
  for (size_t I = Log->size() - std::min(Log->size(), MostListed);
       I < Log->size(); ++I)
    Steps.push((*Log)[I].Is);
}

void printSteps() {
  if (Log->empty())
    return;
  Text Out;
  formatStepTable(Out, *Log);
  printNote(Out.view());
}

} // namespace racewindow

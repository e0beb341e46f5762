#include "schedule/Findings.h"

#include "detect/Stack.h"
#include "report/LibraryRaces.h"
#include "report/Report.h"
#include "report/Suppressions.h"
#include "report/Symbols.h"
#include "schedule/Answer.h"
#include "schedule/Crash.h"
#include "schedule/Session.h"
#include "schedule/Sites.h"
#include "schedule/Steps.h"

namespace racewindow {
namespace {

ReportHooks Chained;

Pc topOf(const Event &What) {
  return What.Stack > LostChain ? chainHead(What.Stack) : 0;
}

Event eventBy(const Actor &Who, StackId Stack, const char *Action) {
  return {Who.Self->Info, Stack, Who.Held.set(), std::nullopt, Action};
}

void learnSites(const Finding &Found, LearnedSite::Type Is) {
  for (const Event &Each : Found.Events)
    learnSite(Is, topOf(Each));
}

// A deadlock is the same whichever thread closed it.
SiteId signatureOf(const Finding &Found) {
  SiteId Sum = 0;
  if (Found.Kind != FindingKind::Deadlock &&
      Found.Kind != FindingKind::Livelock)
    for (const Event &Each : Found.Events)
      Sum += siteOf(topOf(Each));
  return Sum;
}

bool onFinding(const Finding &Found) {
  if (!isAttached())
    return !Chained.OnFinding || Chained.OnFinding(Found);
  if (Found.Kind == FindingKind::LockOrderInversion)
    learnSites(Found, LearnedSite::Type::Inverted);
  if (Found.Kind == FindingKind::LockOrderInversion ||
      Found.Kind == FindingKind::FalseSharing ||
      (Found.Kind == FindingKind::DataRace && plan().Model.IgnoresRaces))
    return false;

  if (plan().Script == ScriptMode::Replay && !matchesScript())
    endRun(RunEnd::Diverged);
  Result &Outcome = session().Outcome;
  Outcome.Is = RunEnd::Finding;
  Outcome.Kind = static_cast<uint8_t>(Found.Kind);
  Outcome.Site = signatureOf(Found);
  if (!plan().PrintsReport)
    endRun(RunEnd::Finding);
  return true;
}

void beforeSuppressions(const Finding &Found) {
  if (!isAttached())
    return;
  session().Outcome.MayAwaitSymbolizer = plan().PrintsReport ||
                                         hasSuppressions() ||
                                         mayBeRaceInAtomicPointer(Found);
  // Wherever a race is not a finding, it is a place to switch threads.
  if (Found.Kind == FindingKind::DataRace)
    learnSites(Found, LearnedSite::Type::Racy);
}

void afterReport(const Finding &Found) {
  if (!isAttached()) {
    if (Chained.AfterReport)
      Chained.AfterReport(Found);
    return;
  }
  printSteps();
  if (plan().TrapsAtFinding)
    asm volatile("int3");
  endRun(RunEnd::Finding);
}

[[noreturn]] void reportFailure(const char *Detail, StackId Stack,
                                const char *Action) {
  Finding Found;
  Found.Kind = FindingKind::AssertionFailure;
  Found.Detail = Detail;
  Found.Events.push(currentEvent(Stack, Action));
  reportAndEnd(Found);
}

} // namespace

void interceptFindings() {
  Chained = Hooks;
  Hooks.BeforeSuppressions = beforeSuppressions;
  Hooks.OnFinding = onFinding;
  Hooks.AfterReport = afterReport;
  Hooks.ListSteps = listSteps;
  catchCrashes();
}

ThreadNumber numberOf(const Task &Each) {
  return Each.Who && !Each.HasEnded ? Each.Who->Self->Info.Number : Each.Id;
}

Event eventOf(const Task &Parked, const char *Action) {
  return eventBy(*Parked.Who, Parked.Frames, Action);
}

Event currentEvent(StackId Stack, const char *Action) {
  return eventBy(*CurrentActor, Stack, Action);
}

void reportAndEnd(const Finding &Found) {
  report(Found);
  endRun(RunEnd::Exited);
}

void reportAssertion(const char *Condition, Pc Caller) {
  const RuntimeScope Scope;
  reportFailure(Condition, currentStack(Caller), "fails the assertion");
}

void reachExit(int Status) {
  reach({.Kind = StepKind::Exit, .IsIrregular = true});
  const RuntimeScope Scope;
  Status &= UINT8_MAX;
  if (!Status || Status != plan().FailingStatus)
    return;
  Text Detail;
  Detail << "the program exits with status " << Status
         << ", which other schedules do not";
  reportFailure(Detail.terminated(), lastStepOf(*ThisTask),
                "exits after this step");
}

} // namespace racewindow

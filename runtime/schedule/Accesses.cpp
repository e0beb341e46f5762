#include "schedule/Accesses.h"

#include "detect/Observer.h"
#include "schedule/AccessLog.h"
#include "schedule/Answer.h"
#include "schedule/Atomics.h"
#include "schedule/Decide.h"
#include "schedule/Peek.h"
#include "schedule/Properties.h"
#include "schedule/Session.h"
#include "schedule/Sites.h"
#include "schedule/Spin.h"
#include "schedule/Steps.h"
#include "schedule/WeakMemory.h"
#include "schedule/state/Position.h"
#include "schedule/state/State.h"

namespace racewindow {
namespace {

std::span<const SiteId> Points;

// Under --signal any access may be what the handler races with.
bool isPoint(const Task &Self, const ObservedAccess &Access) {
  if (plan().Model.Signal && liveTasks().size() == 1 &&
      !ThisHost.HandlerDepth && !Self.Stack.contains(Access.At) &&
      mayGetSignalUnderTest())
    return true;
  return !Points.empty() &&
         std::ranges::binary_search(Points, siteOf(Access.Site));
}

/// An observer runs inside a scope, and a scheduling point must be outside it.
void reachFromObserver(const Step &Next) {
  --ThisHost.Busy;
  reach(Next);
  ++ThisHost.Busy;
}

void offerToSwitch(Task &Self, const ObservedAccess &Access) {
  const bool IsPoint = isPoint(Self, Access);
  if (Access.IsMerged && IsSearching && (plan().Model.IgnoresRaces || IsPoint))
    session().Outcome.HasMergedPoints = true;
  if (IsPoint) {
    reachFromObserver({isWrite(Access.Kind) ? StepKind::Write : StepKind::Read,
                       Access.At, Access.Site});
    if (!isWrite(Access.Kind) && Access.Size <= sizeof(uint64_t))
      noteValue(" = ", valueAt(Access.At, Access.Size), Access.Size);
  } else if (const std::optional<StepKind> Kind = endsSlice(Self, Access.At)) {
    // The search starts again with the racing accesses as scheduling points.
    if (IsSearching && !plan().PrintsReport && hasLearnedRace() &&
        decisionCount() > session().Script.Count)
      endRun(RunEnd::Abandoned);
    reachFromObserver({*Kind, 0, Access.Site});
  }
}

[[gnu::noinline]] void followAccess(Thread &T, const ObservedAccess &Access) {
  Task &Self = *ThisTask;
  if (Access.IsInstrumented && ThisHost.Busy == 1)
    offerToSwitch(Self, Access);
  if (!IsSearching || Access.Kind == AccessKind::Free)
    return;
  const bool Writes = isWrite(Access.Kind);
  if (Writes && !Self.Stack.contains(Access.At))
    noteEffect();
  if (Writes && plan().Model.HasWeakMemory)
    forgetStores(Access.At, Access.Size);
  if (plan().HashesStates)
    noteAccessForState(T, Access);
  if (Access.IsInstrumented)
    logAccess(Access.Site, Access.At, Access.Size, Access.Kind);
}

// The vector registers are still the program's here, and part of its state.
[[gnu::target("general-regs-only")]] void
beforeAccess(Thread &T, const ObservedAccess &Access) {
  if (!ThisTask)
    return;
  if (VectorArea *Area = ProgramVectors)
    asm volatile("fxsave64 %0" : "=m"(*Area));
  followAccess(T, Access);
}

void onCommunication(Thread &, Address, Pc Site, Pc EarlierSite) {
  if (!IsSearching || !plan().LearnsCommunication)
    return;
  learnSite(LearnedSite::Type::Communicating, Site);
  learnSite(LearnedSite::Type::Communicating, EarlierSite);
}

} // namespace

void observeAccesses() {
  addObserver({.BeforeAccess = beforeAccess,
               .OnCommunication = onCommunication,
               .RunAtomic = performAsStep,
               .ReplacesDetector = false});
}

void startWatchingAccesses() { Points = session().Points.view(); }

void noteMemoryGone(Address At, size_t Size) {
  forgetInvariants(At, Size);
  if (!IsSearching)
    return;
  logFree(At, Size);
  forgetStores(At, Size);
  forgetForState(At, Size);
}

} // namespace racewindow

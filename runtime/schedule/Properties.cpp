#include "schedule/Properties.h"

#include "detect/Stack.h"
#include "report/Report.h"
#include "schedule/Findings.h"
#include "schedule/Session.h"
#include "support/Fatal.h"
#include "support/Text.h"

#include <cstdlib>

namespace racewindow {
namespace {

struct NamedRegion {
  /// Each reads as "Thread 1 ...", or names a step.
  const char *Enters = nullptr;
  const char *IsInside = nullptr;
  const char *Entering = nullptr;
  const char *Leaving = nullptr;
  Vector<Event> Occupants;
};

struct Invariant {
  std::string_view Name;
  int (*Holds)(void *Context);
  void *Context;
};

SpinLock RegionsLock;
constinit Immortal<HashMap<NamedRegion>> RegionsByKey;
constinit Immortal<Vector<Invariant>> Invariants;

const char *quote(std::string_view Before, std::string_view Name) {
  Text Words;
  Words << Before << '\'' << Name << '\'';
  return keepForever(Words.view()).data();
}

std::string_view checkedName(const char *Name, std::string_view Function) {
  if (!Name)
    fatal({Function, " was given a null name"});
  return Name;
}

// Equal names are one region, wherever their text is. No object lives there.
Address keyOf(std::string_view Name) {
  return (hashOfName(Name) >> 2) | (uint64_t{1} << 62);
}

/// Under RegionsLock.
NamedRegion &regionNamed(std::string_view Name) {
  NamedRegion &Found = (*RegionsByKey)[keyOf(Name)];
  if (!Found.Enters)
    Found = {quote("enters region ", Name),
             quote("is inside region ", Name),
             quote("enter ", Name),
             quote("leave ", Name),
             {}};
  return Found;
}

void reachRegion(StepKind Kind, std::string_view Name, Pc Caller) {
  if (!isScheduled())
    return;
  Step Next{Kind, keyOf(Name), Caller};
  {
    const RuntimeScope Scope;
    const NamedRegion &Named = regionNamed(Name);
    Next.Name = Kind == StepKind::Enter ? Named.Entering : Named.Leaving;
  }
  reach(Next);
  noteEffect();
}

void enter(std::string_view Name, Pc Caller) {
  const RuntimeScope Scope;
  Finding Found;
  Found.Kind = FindingKind::MutualExclusionViolation;
  {
    const Guard Hold(RegionsLock);
    NamedRegion &Named = regionNamed(Name);
    Event Own = currentEvent(currentStack(Caller), Named.Enters);
    for (const Event &Other : Named.Occupants) {
      if (Other.Thread.Number != Own.Thread.Number && Found.Events.empty()) {
        Found.Events.push(Own);
        Found.Events.push(Other);
      }
    }
    Own.Action = Named.IsInside;
    Named.Occupants.push(Own);
  }
  if (!Found.Events.empty())
    report(Found);
}

// A coroutine may leave on another thread than it entered on.
void leave(std::string_view Name) {
  const RuntimeScope Scope;
  const Guard Hold(RegionsLock);
  Vector<Event> &Occupants = regionNamed(Name).Occupants;
  if (Occupants.empty())
    fatal({"racewindow_region_exit: no thread is inside region '", Name, "'"});
  size_t Index = Occupants.size() - 1;
  while (Index && Occupants[Index].Thread.Number != Scope.thread().Info.Number)
    --Index;
  Occupants.removeUnordered(Index);
}

// Once the program exits, the contexts may be gone.
void dropInvariants() {
  const RuntimeScope Scope;
  Invariants->clear();
}

} // namespace

// The predicate runs inside the scope, so nothing that it does is seen.
void testInvariants(Pc Site) {
  for (const Invariant &Each : *Invariants) {
    session().Outcome.HasInvariants = true;
    if (Each.Holds(Each.Context))
      continue;
    Finding Found;
    Found.Kind = FindingKind::InvariantViolation;
    Found.Detail = quote("", Each.Name);
    const StackId Stack = Site ? currentStack(Site) : ThisTask->Frames;
    Found.Events.push(currentEvent(Stack, "leaves the invariant false"));
    reportAndEnd(Found);
  }
}

void forgetInvariants(Address At, size_t Size) {
  Invariants->removeIf([&](const Invariant &Each) {
    return addressOf(Each.Context) - At < Size;
  });
}

uint64_t hashOfRegions() {
  uint64_t Hash = Invariants->size();
  RegionsByKey->forEach([&](uint64_t Key, const NamedRegion &Each) {
    for (const Event &Occupant : Each.Occupants)
      Hash += mixHash(Key, Occupant.Thread.Number);
  });
  return Hash;
}

void leaveOthersRegions() {
  RegionsByKey->forEach([](uint64_t, NamedRegion &Each) {
    Each.Occupants.removeIf([](const Event &Occupant) {
      return Occupant.Thread.Number != ThisHost.Current->Info.Number;
    });
  });
}

RW_EXPORT void __racewindow_region_enter(const char *Name) {
  if (isPassingThrough())
    return;
  const std::string_view Checked = checkedName(Name, "racewindow_region_enter");
  const Pc Caller = RW_CALLER_PC();
  reachRegion(StepKind::Enter, Checked, Caller);
  enter(Checked, Caller);
}

RW_EXPORT void __racewindow_region_exit(const char *Name) {
  if (isPassingThrough())
    return;
  const std::string_view Checked = checkedName(Name, "racewindow_region_exit");
  reachRegion(StepKind::Leave, Checked, RW_CALLER_PC());
  leave(Checked);
}

RW_EXPORT void __racewindow_progress() {
  if (!isScheduled())
    return;
  reach({StepKind::Progress, 0, RW_CALLER_PC()});
  noteEffect();
}

RW_EXPORT void __racewindow_invariant(const char *Name, int (*Holds)(void *),
                                      void *Context) {
  if (!isScheduled())
    return;
  const std::string_view Checked = checkedName(Name, "racewindow_invariant");
  static bool WatchesExit;
  if (!std::exchange(WatchesExit, true))
    atexit(dropInvariants);
  const RuntimeScope Scope;
  if (Holds)
    Invariants->push({keepForever(Checked), Holds, Context});
  else
    Invariants->removeIf(
        [&](const Invariant &Each) { return Each.Name == Checked; });
}

} // namespace racewindow

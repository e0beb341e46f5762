#include "schedule/Answer.h"

#include "schedule/Clock.h"
#include "schedule/Cycle.h"
#include "schedule/Session.h"
#include "schedule/state/State.h"
#include "schedule/strategy/Script.h"
#include "schedule/strategy/Strategy.h"

namespace racewindow {
namespace {

Strategy *Chooser;
LenientScript *Lenient;
std::span<const Choice> Script;
uint32_t Decisions;
constinit Immortal<Vector<Option>> Ordinary;
constinit Immortal<Vector<Option>> Rare;

const Choice *scriptedChoice() {
  if (Lenient)
    return nullptr;
  if (Decisions < Script.size())
    return &Script[Decisions];
  const uint32_t Start = plan().CycleStart;
  if (Start >= Script.size())
    return nullptr;
  return &Script[Start + ((Decisions - Start) % (Script.size() - Start))];
}

Option askStrategy(std::span<const Option> Options, Choice Default) {
  Ordinary->clear();
  Rare->clear();
  for (const Option &Each : Options) {
    if (Each.Rank == Standing::Ordinary)
      Ordinary->push(Each);
    else if (Each.Rank < Standing::HeldBack)
      Rare->push(Each);
  }
  const Option Picked =
      Chooser->choose({*Ordinary, *Rare, findOption(*Ordinary, Default)});
  session().Outcome.HasMet = Chooser->hasMet();
  return Picked;
}

Option pick(std::span<const Option> Options, Choice Default) {
  if (const Option *Listed = Lenient ? Lenient->pick(Options) : nullptr)
    return *Listed;
  const Choice *Wanted = scriptedChoice();
  if (!Wanted && plan().Script != ScriptMode::Replay)
    return askStrategy(Options, Default);
  const Option *Found = Wanted ? findOption(Options, *Wanted) : nullptr;
  if (!Found)
    endRun(RunEnd::Diverged);
  return *Found;
}

void record(std::span<const Option> Options, const Option &Taken) {
  SharedChannel &Shared = session();
  TraceEntry New{Taken, 0, 0};
  const bool IsListed =
      Decisions >= std::min<size_t>(Script.size(), plan().FirstListed);
  if (plan().ListsOptions && IsListed) {
    for (const Option &Each : Options) {
      const bool IsLost = !Shared.Options.push(Each);
      Shared.Outcome.IsPruned |=
          IsLost || (Each.Rank == Standing::HeldBack && !plan().HashesStates);
    }
    New.OptionsEnd = Shared.Options.Count;
  }
  if (plan().HashesStates)
    New.State = stateAt(Taken.Is, IsListed);
  Shared.Outcome.ReadsClock = hasReadClock();
  Shared.Trace.push(New);
}

} // namespace

void startAnswering() {
  const SharedChannel &Shared = session();
  Script = Shared.Script.view();
  if (plan().Script == ScriptMode::Lenient)
    Lenient = create<LenientScript>(Script);
  // Each list that is read costs a page fault.
  if (plan().Strategy <= StrategyKind::Pct)
    Chooser = &makeStrategy({plan(), {}, {}, {}});
  else
    Chooser = &makeStrategy({plan(), Shared.Marks.view(), Shared.Weights.view(),
                             Shared.Constraints.view()});
}

Option answer(std::span<const Option> Options, Choice Default) {
  const Option Taken = pick(Options, Default);
  const bool IsInCycle = Decisions >= plan().CycleStart;
  if (IsInCycle)
    followCycle(Options, Taken, Decisions - plan().CycleStart,
                Script.size() - plan().CycleStart);
  if (!IsInCycle || Decisions < Script.size()) {
    record(Options, Taken);
    if (Decisions >= plan().StepLimit)
      endRun(RunEnd::Cut);
    uint64_t &Checksum = session().Outcome.Checksum;
    Checksum = mixHash(mixHash(Checksum, Taken.Site),
                       (uint64_t{Taken.Is.bits()} << 8) |
                           static_cast<uint8_t>(Taken.Kind));
  }
  ++Decisions;
  return Taken;
}

const Task *scriptedTask() {
  const Choice *Wanted = scriptedChoice();
  if (!Wanted || Wanted->isValue() || Wanted->number() >= allTasks().size())
    return nullptr;
  return allTasks()[Wanted->number()];
}

bool matchesScript() {
  return session().Trace.Count == session().Script.Count &&
         session().Outcome.Checksum == plan().Checksum;
}

uint32_t decisionCount() { return Decisions; }

uint32_t chooseValue(uint32_t Count, bool PrefersFirst) {
  const RuntimeScope Scope;
  if (!IsSearching)
    beginSearch();
  Vector<Option> Values;
  for (uint32_t Value = 0; Value < Count; ++Value)
    Values.push({.Is = Choice(Choice::Type::Value, Value),
                 .Rank = Value && PrefersFirst ? Standing::Unusual
                                               : Standing::Ordinary});
  return answer(Values, Values[0].Is).Is.number();
}

void noteAcquired() {
  if (IsSearching && session().Trace.Count && !ThisTask->ProcessorHolds)
    session().Trace.Items[session().Trace.Count - 1].Taken.HasLocked = true;
}

} // namespace racewindow

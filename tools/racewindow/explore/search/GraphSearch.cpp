#include "explore/search/GraphSearch.h"

#include "explore/search/FairCycle.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace racewindow::tool {

static constexpr size_t MostStates = 4'000'000;

Trial GraphSearch::trialFor(std::vector<Choice> Script) {
  Trial Next = Goal.Template;
  Next.Planned.HashesStates = Next.Planned.ListsOptions = true;
  Next.Planned.StepLimit = Script.size() + (Goal.BreadthFirstTo ? 0 : Horizon);
  Next.Script = std::move(Script);
  ++Running;
  return Next;
}

std::optional<Trial> GraphSearch::followLead() {
  while (!Open.empty()) {
    const Lead Next = Open.top();
    Open.pop();
    const Edge &Step = Graph[Next.From].Edges[Next.Index];
    if (Step.Target != UnknownState)
      continue;
    if (const StateId Target = targetByCommuting(Graph, Next.From, Step);
        Target != UnknownState) {
      Graph.link(Next.From, Step.Is, Target);
      noteGrowth(Next.From);
      continue;
    }
    if (Next.Depth >= Goal.BreadthFirstTo.value_or(Chosen.StepLimit) ||
        Graph.size() >= MostStates) {
      IsPruned = true;
      continue;
    }
    std::vector<Choice> Script = Graph.pathTo(Next.From);
    Script.push_back(Step.Is);
    Trial Made = trialFor(std::move(Script));
    Made.Tag = Next.From;
    return Made;
  }
  return std::nullopt;
}

std::optional<Trial> GraphSearch::next() {
  if (!Runs)
    return Running ? std::nullopt : std::optional(trialFor({}));
  for (;;) {
    if (Suspect) {
      ++Running;
      return std::exchange(Suspect, std::nullopt);
    }
    if (std::optional<Trial> Next = followLead())
      return Next;
    if (Running || HasSettled)
      return std::nullopt;
    examineCycles();
    HasSettled = Open.empty();
  }
}

void GraphSearch::learn(const Run &Ended) {
  --Running;
  const Trial &Asked = Ended.Asked;
  if (Asked.Planned.CycleStart != NoStep) {
    const size_t Before = Graph.Excused.size();
    for (const LearnedSite &Each : Ended.Learned)
      if (Each.Is == LearnedSite::Type::BackOff)
        Graph.Excused.push_back(Each.Site);
    TrustsCycles &= Graph.Excused.size() != Before;
    IsPruned |= !TrustsCycles;
    HasSettled = false;
    return;
  }
  // An invariant or a signal can tell any two orders apart.
  if (Reduces && (Ended.Outcome.HasInvariants || Asked.Planned.Model.Signal ||
                  Goal.BreadthFirstTo)) {
    Reduces = false;
    FirstUnseen = 0;
  }
  IsPruned |= Ended.Outcome.IsPruned || Ended.Outcome.Is == RunEnd::Diverged ||
              Ended.Trace.size() < Asked.Script.size();

  std::vector<StateId> Sources;
  StateId From = Asked.Script.empty() ? UnknownState : Asked.Tag;
  Choice Last = Asked.Script.empty() ? Choice() : Asked.Script.back();
  const auto Arrive = [&](StateId At) {
    if (From != UnknownState) {
      Graph.link(From, Last, At);
      Sources.push_back(From);
    }
    From = At;
  };
  bool IsNew = true;
  for (size_t Index = Asked.Script.size(); Index < Ended.Trace.size() && IsNew;
       ++Index) {
    StateId At = 0;
    std::tie(At, IsNew) = Graph.intern(Ended, Index);
    Arrive(At);
    Last = Ended.Trace[Index].Taken.Is;
  }
  if (IsNew && Ended.Outcome.Is != RunEnd::Cut)
    Arrive(FinalState);

  // Steps past the first known state are wasted, and so is a run cut too soon.
  constexpr uint32_t LeastHorizon = 4;
  constexpr uint32_t MostHorizon = 4096;
  Horizon = std::clamp<uint32_t>(2 * Sources.size(), LeastHorizon, MostHorizon);
  noteGrowth(Sources);
  if (++Runs >= NextExamination) {
    NextExamination = Runs + (Runs / 4);
    examineCycles();
  }
}

void GraphSearch::want(StateId Id, uint32_t Index) {
  Edge &Step = Graph[Id].Edges[Index];
  if (Step.isEnabled() && !std::exchange(Step.IsWanted, true) &&
      Step.Target == UnknownState)
    Open.push({Graph[Id].Depth, Id, Index});
}

void GraphSearch::wantAll(StateId Id) {
  for (uint32_t Index = 0; Index < Graph[Id].Edges.size(); ++Index)
    want(Id, Index);
}

void GraphSearch::noteGrowth(ArrayRef<StateId> Sources) {
  if (!Reduces) {
    for (; FirstUnseen < Graph.size(); ++FirstUnseen)
      wantAll(FirstUnseen);
    return;
  }
  Stubborn.update(Sources, [&](StateId Id, const SmallBitVector &Tasks) {
    for (const auto &[Index, Step] : enumerate(Graph[Id].Edges))
      if (Tasks[Step.task()])
        want(Id, Index);
  });
}

// On a cycle every thread is followed, or one could be put off for ever.
void GraphSearch::examineCycles() {
  if (Goal.BreadthFirstTo)
    return;
  const std::vector<Component> Cycles = Graph.allCycles();
  for (const Component &Nodes : Cycles)
    for (const StateId Id : Nodes)
      wantAll(Id);
  if (TrustsCycles)
    Suspect = findLivelock(Graph, Cycles);
}

void GraphSearch::describe(std::vector<std::string> &Lines) const {
  if (isComplete())
    Lines.push_back("searched all " + std::to_string(Graph.size()) + " states");
}

SearchPointer makeBreadthFirst(const Profile &Known, size_t Length) {
  return std::make_unique<GraphSearch>(Known.Chosen,
                                       GraphSearch::Aims{{}, Length});
}

} // namespace racewindow::tool

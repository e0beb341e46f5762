#include "explore/search/Reduction.h"

#include "llvm/ADT/STLExtras.h"

#include <set>

using namespace llvm;

namespace racewindow::tool {

unsigned StubbornSets::numberOf(const Edge &Step) {
  const uint64_t Who =
      (uint64_t{Step.task()} << 8) | static_cast<uint8_t>(effectOf(Step.Kind));
  const auto [Entry, IsNew] =
      DeedNumbers.try_emplace({Step.Object, Who}, Deeds.size());
  if (IsNew)
    Deeds.push_back({Step.task(), Step.Kind, Step.Object});
  return Entry->second;
}

SmallBitVector StubbornSets::tasksToFollow(StateId Id) const {
  const State &Here = Graph[Id];
  SmallBitVector Present;
  for (const Edge &Each : Here.Edges) {
    Present.resize(std::max<size_t>(Present.size(), Each.task() + 1));
    Present.set(Each.task());
  }
  if (Here.First.isValue())
    return Present;

  SmallBitVector Tasks(Present.size());
  SmallVector<TaskId> Open{Here.First.number()};
  Tasks.set(Open.front());
  while (!Open.empty()) {
    const Edge &Next =
        *Here.find(Choice(Choice::Type::Run, Open.pop_back_val()));
    if (Next.Kind == StepKind::Exit)
      return Present;
    for (const unsigned Number : Futures[Id].set_bits()) {
      const Deed &Later = Deeds[Number];
      if (!areDependent(Next.Kind, Later.Kind, Next.Object == Later.Object))
        continue;
      // Any thread may be the one to create it.
      if (Later.Task >= Present.size() || !Present[Later.Task])
        return Present;
      if (!Tasks[Later.Task])
        Open.push_back(Later.Task);
      Tasks.set(Later.Task);
    }
  }
  return Tasks;
}

void StubbornSets::update(
    ArrayRef<StateId> Sources,
    function_ref<void(StateId, const SmallBitVector &)> Follow) {
  std::set<StateId> Changed;
  while (Futures.size() < Graph.size()) {
    const StateId Id = *Changed.insert(Futures.size()).first;
    SmallBitVector &Own = Futures.emplace_back();
    for (const Edge &Each : Graph[Id].Edges) {
      // An exit can only keep other steps from happening, and where it is next
      // every thread is followed.
      if (!Each.isStep() || Each.Kind == StepKind::Exit)
        continue;
      const unsigned Number = numberOf(Each);
      Own.resize(std::max<size_t>(Own.size(), Number + 1));
      Own.set(Number);
    }
  }
  const auto Inherit = [&](StateId Id, StateId Later) {
    if (!Futures[Later].test(Futures[Id]))
      return;
    Futures[Id] |= Futures[Later];
    Changed.insert(Id);
  };
  for (const StateId Id : Sources)
    for (const Edge &Each : Graph[Id].Edges)
      if (Each.leadsOn())
        Inherit(Id, Each.Target);
  // Newer states mostly lie further on, so this order seldom repeats one.
  while (!Changed.empty()) {
    const StateId Id = Changed.extract(std::prev(Changed.end())).value();
    Follow(Id, tasksToFollow(Id));
    for (const StateId Source : Graph[Id].Sources)
      Inherit(Source, Id);
  }
}

static StateId targetOf(const StateGraph &Graph, StateId From, Choice Is) {
  const Edge *Found = Graph[From].find(Is);
  // A value is chosen within a step, so a step that has one is not one edge.
  return Found && Found->leadsOn() && !Graph[Found->Target].First.isValue()
             ? Found->Target
             : UnknownState;
}

StateId targetByCommuting(const StateGraph &Graph, StateId From,
                          const Edge &Step) {
  if (!Step.isStep())
    return UnknownState;
  for (const StateId Before : Graph[From].Sources) {
    const Edge *Same = Graph[Before].find(Step.Is);
    const StateId Other = targetOf(Graph, Before, Step.Is);
    if (Other == UnknownState)
      continue;
    for (const Edge &Last : Graph[Before].Edges) {
      if (Last.Target != From || !Last.isStep() || Last.Is == Step.Is ||
          areDependent(Last.Kind, Same->Kind, Last.Object == Same->Object))
        continue;
      if (const StateId Target = targetOf(Graph, Other, Last.Is);
          Target != UnknownState)
        return Target;
    }
  }
  return UnknownState;
}

} // namespace racewindow::tool

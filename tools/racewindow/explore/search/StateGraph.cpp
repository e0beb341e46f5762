#include "explore/search/StateGraph.h"

#include "llvm/ADT/STLExtras.h"

#include <numeric>

using namespace llvm;

namespace racewindow::tool {

const Edge *State::find(Choice Is) const {
  const Edge *Found =
      find_if(Edges, [&](const Edge &Each) { return Each.Is == Is; });
  return Found == Edges.end() ? nullptr : Found;
}

std::pair<StateId, bool> StateGraph::intern(const Run &Ended, size_t Index) {
  // DenseMap reserves the highest keys.
  const auto [Entry, IsNew] =
      ByHash.try_emplace(Ended.Trace[Index].State >> 1, States.size());
  if (IsNew) {
    State &New = States.emplace_back();
    New.First = Ended.Trace[Index].Taken.Is;
    New.Edges.reserve(Ended.optionsAt(Index).size());
    for (const Option &Each : Ended.optionsAt(Index))
      New.Edges.push_back({Each.Object, Each.Context, Each.Is, UnknownState,
                           Each.Kind, Each.Rank, false});
  }
  return {Entry->second, IsNew};
}

void StateGraph::link(StateId From, Choice Is, StateId To) {
  Edge *Followed = States[From].find(Is);
  if (!Followed || Followed->Target != UnknownState)
    return;
  Followed->Target = To;
  if (To == FinalState)
    return;
  State &Reached = States[To];
  if (To && Reached.Parent == UnknownState) {
    Reached.Parent = From;
    Reached.Arrival = Is;
    Reached.Depth = States[From].Depth + 1;
  }
  Reached.Sources.push_back(From);
}

std::vector<Choice> StateGraph::pathTo(StateId Id) const {
  std::vector<Choice> Path(States[Id].Depth);
  for (; Id; Id = States[Id].Parent)
    Path[States[Id].Depth - 1] = States[Id].Arrival;
  return Path;
}

std::vector<Component> StateGraph::allCycles() const {
  Component All(States.size());
  std::iota(All.begin(), All.end(), 0);
  return cycles(All, [](const Edge &) { return true; });
}

// Tarjan's algorithm, with a stack of its own because paths can be long.
std::vector<Component> StateGraph::cycles(ArrayRef<StateId> Nodes,
                                          EdgeFilter Keep) const {
  constexpr uint32_t Unvisited = 0;
  constexpr uint32_t Done = UINT32_MAX;
  struct Frame {
    StateId Id;
    uint32_t Number;
    uint32_t NextEdge = 0;
    bool HasLoop = false;
  };
  DenseMap<StateId, uint32_t> Low(Nodes.size());
  for (const StateId Id : Nodes)
    Low[Id] = Unvisited;
  std::vector<Component> Found;
  std::vector<Frame> Path;
  Component Open;
  const auto Enter = [&](StateId Id) {
    Open.push_back(Id);
    Path.push_back({Id, Low[Id] = Open.size()});
  };

  for (const StateId Root : Nodes) {
    if (Low[Root] == Unvisited)
      Enter(Root);
    while (!Path.empty()) {
      Frame &Top = Path.back();
      if (Top.NextEdge < States[Top.Id].Edges.size()) {
        const Edge &Next = States[Top.Id].Edges[Top.NextEdge];
        const auto Target =
            Next.leadsOn() && Keep(Next) ? Low.find(Next.Target) : Low.end();
        if (Target != Low.end() && Target->second == Unvisited) {
          Enter(Next.Target);
          continue;
        }
        if (Target != Low.end()) {
          Top.HasLoop |= Next.Target == Top.Id;
          Low[Top.Id] = std::min(Low[Top.Id], Target->second);
        }
        ++Top.NextEdge;
        continue;
      }
      if (Low[Top.Id] == Top.Number) {
        const ArrayRef<StateId> Members =
            ArrayRef(Open).drop_front(Top.Number - 1);
        for (const StateId Id : Members)
          Low[Id] = Done;
        if (Members.size() > 1 || Top.HasLoop)
          Found.push_back(Members.vec());
        Open.resize(Top.Number - 1);
      }
      Path.pop_back();
    }
  }
  return Found;
}

} // namespace racewindow::tool

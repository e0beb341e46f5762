// The states that runs have passed through, and the steps between them.
#ifndef RACEWINDOW_TOOLS_EXPLORE_SEARCH_STATEGRAPH_H
#define RACEWINDOW_TOOLS_EXPLORE_SEARCH_STATEGRAPH_H

#include "explore/Trial.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"

namespace racewindow::tool {

using StateId = uint32_t;

/// The program has ended, well or badly.
constexpr StateId FinalState = UINT32_MAX - 1;
constexpr StateId UnknownState = UINT32_MAX;

/// An option of a state. A blocked thread has one too, which leads nowhere.
struct Edge {
  Address Object;
  uint32_t Context;
  Choice Is;
  StateId Target;
  StepKind Kind;
  Standing Rank;

  /// The search has decided that it must be followed.
  bool IsWanted;

  bool isEnabled() const { return Rank != Standing::Blocked; }
  bool leadsOn() const { return Target < FinalState; }
  bool isStep() const { return Is.type() == Choice::Type::Run; }
  TaskId task() const { return Is.number(); }
};

struct State {
  llvm::SmallVector<Edge, 0> Edges;
  llvm::SmallVector<StateId, 2> Sources;

  /// How a run first got here.
  StateId Parent = UnknownState;
  Choice Arrival;
  uint32_t Depth = 0;

  /// What that run did next.
  Choice First;

  const Edge *find(Choice Is) const;
  Edge *find(Choice Is) {
    return const_cast<Edge *>(std::as_const(*this).find(Is));
  }
};

using Component = std::vector<StateId>;
using EdgeFilter = llvm::function_ref<bool(const Edge &)>;

/// State 0 is where the first run's script ended.
class StateGraph {
public:
  size_t size() const { return States.size(); }
  State &operator[](StateId Id) { return States[Id]; }
  const State &operator[](StateId Id) const { return States[Id]; }

  /// The state of one record of a run, and whether it is new.
  std::pair<StateId, bool> intern(const Run &Ended, size_t Index);

  /// Does nothing if the edge is already known.
  void link(StateId From, Choice Is, StateId To);

  /// The choices that lead there from state 0.
  std::vector<Choice> pathTo(StateId Id) const;

  /// The strongly connected components, among \p Nodes and along the edges that
  /// pass \p Keep, that have a cycle.
  std::vector<Component> cycles(llvm::ArrayRef<StateId> Nodes,
                                EdgeFilter Keep) const;
  std::vector<Component> allCycles() const;

  /// The contexts of steps that make no cycle a livelock.
  llvm::SmallVector<uint32_t> Excused;

private:
  std::vector<State> States;
  llvm::DenseMap<uint64_t, StateId> ByHash;
};

} // namespace racewindow::tool

#endif

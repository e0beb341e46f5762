// Partial-order reduction by stubborn sets (Valmari, 1991), with what each
// thread may do later learned from the graph as it grows, as in stateful DPOR
// (Yang, Chen, Gopalakrishnan and Kirby, SPIN 2008).
//
// A state follows only some threads. If the next step of one of them depends on
// a step that another thread reaches in any state further on, that thread is
// followed too. The same rule brings in whoever could unblock a blocked one.
#ifndef RACEWINDOW_TOOLS_EXPLORE_SEARCH_REDUCTION_H
#define RACEWINDOW_TOOLS_EXPLORE_SEARCH_REDUCTION_H

#include "explore/search/StateGraph.h"

#include "llvm/ADT/SmallBitVector.h"

namespace racewindow::tool {

class StubbornSets {
public:
  explicit StubbornSets(const StateGraph &Of) : Graph(Of) {}

  /// Takes in the new states and the new edges out of \p Sources, and calls
  /// \p Follow for each state whose set may have grown.
  void
  update(llvm::ArrayRef<StateId> Sources,
         llvm::function_ref<void(StateId, const llvm::SmallBitVector &Tasks)>
             Follow);

private:
  struct Deed {
    TaskId Task;
    StepKind Kind;
    Address Object;
  };

  unsigned numberOf(const Edge &Step);
  llvm::SmallBitVector tasksToFollow(StateId Id) const;

  const StateGraph &Graph;
  std::vector<Deed> Deeds;
  llvm::DenseMap<std::pair<Address, uint64_t>, unsigned> DeedNumbers;

  /// By state: the deeds that are next for some thread, there or further on.
  std::vector<llvm::SmallBitVector> Futures;
};

/// Where an edge leads, if that follows from known edges because it commutes
/// with the step that led to its state; or else UnknownState. This saves the
/// runs that sleep sets would, and keeps the edges for the search for cycles.
StateId targetByCommuting(const StateGraph &Graph, StateId From,
                          const Edge &Step);

} // namespace racewindow::tool

#endif

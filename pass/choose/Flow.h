// What merging needs to know about one function's control flow.
#ifndef RACEWINDOW_PASS_CHOOSE_FLOW_H
#define RACEWINDOW_PASS_CHOOSE_FLOW_H

#include "choose/Plan.h"
#include "choose/Synchronization.h"

#include "llvm/Analysis/LoopInfo.h"

namespace racewindow {

class Flow {
public:
  Flow(llvm::Function &F, const llvm::LoopInfo &Loops,
       const Synchronization &Sync);

  const llvm::LoopInfo &Loops;
  const Synchronization &Sync;

  /// The reachable blocks, each after its predecessors but for back edges.
  llvm::ArrayRef<llvm::BasicBlock *> blocks() const { return Order; }

  bool hasBarrier(const llvm::BasicBlock *Block) const {
    return Facts.at(Block).HasBarrier;
  }

  /// Whether the loop has no barrier.
  bool isQuiet(const llvm::Loop &L) const;

  /// Whether nothing but its exit tests can keep the loop from going on: every
  /// instruction can be checked ahead of, and inner loops end.
  bool runsUndisturbed(const llvm::Loop &L) const;

  /// The nearest block that runs exactly once after each time that control
  /// leaves \p From, with nothing between that forbids checking ahead. Or null.
  llvm::BasicBlock *nextSureBlock(llvm::BasicBlock &From) const;

private:
  struct BlockFacts {
    unsigned Rank;
    bool HasBarrier;
    bool CanCheckAhead;
  };

  llvm::SmallVector<llvm::BasicBlock *, 32> Order;
  llvm::DenseMap<const llvm::BasicBlock *, BlockFacts> Facts;
};

/// The accesses to check before each instruction, in order.
using AccessesByPlace =
    llvm::DenseMap<const llvm::Instruction *, llvm::SmallVector<Access *, 1>>;

AccessesByPlace indexByPlace(std::vector<Access> &Accesses);

} // namespace racewindow

#endif

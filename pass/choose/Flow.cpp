#include "choose/Flow.h"

#include "llvm/ADT/PostOrderIterator.h"

#include <set>

using namespace llvm;

namespace racewindow {

Flow::Flow(Function &F, const LoopInfo &Loops, const Synchronization &Sync)
    : Loops(Loops), Sync(Sync) {
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F)) {
    Facts[Block] = {
        static_cast<unsigned>(Order.size()),
        any_of(*Block, [&](auto &I) { return Sync.isBarrier(I); }),
        all_of(*Block, [&](auto &I) { return Sync.canCheckAhead(I); })};
    Order.push_back(Block);
  }
}

bool Flow::isQuiet(const Loop &L) const {
  return none_of(L.blocks(),
                 [&](BasicBlock *Block) { return hasBarrier(Block); });
}

/// Whether the edge leads on, or around a loop that must end.
static bool makesProgress(unsigned FromRank, unsigned ToRank,
                          const BasicBlock *From, const BasicBlock *To,
                          const LoopInfo &Loops) {
  return ToRank > FromRank ||
         (Loops.isLoopHeader(To) && Loops.getLoopFor(To)->contains(From) &&
          isMustProgress(Loops.getLoopFor(To)));
}

bool Flow::runsUndisturbed(const Loop &L) const {
  return all_of(L.blocks(), [&](BasicBlock *Block) {
    const BlockFacts &Own = Facts.at(Block);
    return Own.CanCheckAhead && all_of(successors(Block), [&](BasicBlock *To) {
             return To == L.getHeader() || !L.contains(To) ||
                    makesProgress(Own.Rank, Facts.at(To).Rank, Block, To,
                                  Loops);
           });
  });
}

BasicBlock *Flow::nextSureBlock(BasicBlock &From) const {
  constexpr size_t MaxBlocksBetween = 24;
  const Loop *Home = Loops.getLoopFor(&From);
  unsigned Start = Facts.at(&From).Rank;
  SmallPtrSet<BasicBlock *, 8> Passed;
  std::set<unsigned> Frontier;
  // Visiting by rank, all paths have met when only one block is left to visit.
  for (BasicBlock *Block = &From; Passed.size() < MaxBlocksBetween;) {
    Passed.insert(Block);
    if (succ_empty(Block))
      return nullptr;
    unsigned Rank = Facts.at(Block).Rank;
    for (BasicBlock *To : successors(Block)) {
      unsigned ToRank = Facts.at(To).Rank;
      if (ToRank <= Start || !makesProgress(Rank, ToRank, Block, To, Loops))
        return nullptr;
      if (ToRank > Rank)
        Frontier.insert(ToRank);
    }
    if (Frontier.empty())
      return nullptr;
    Block = Order[Frontier.extract(Frontier.begin()).value()];
    const Loop *Inner = Loops.getLoopFor(Block);
    bool HasOtherWayIn = any_of(predecessors(Block), [&](BasicBlock *Before) {
      return !Passed.contains(Before) &&
             !(Loops.isLoopHeader(Block) && Inner->contains(Before));
    });
    if (HasOtherWayIn)
      return nullptr;
    if (Frontier.empty() && Inner == Home)
      return Block;
    if (!Facts.at(Block).CanCheckAhead)
      return nullptr;
  }
  return nullptr;
}

AccessesByPlace indexByPlace(std::vector<Access> &Accesses) {
  AccessesByPlace Index;
  for (Access &Each : Accesses)
    Index[Each.At].push_back(&Each);
  return Index;
}

} // namespace racewindow

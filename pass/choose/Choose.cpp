#include "choose/Choose.h"

#include "choose/Collect.h"
#include "choose/Grouping.h"
#include "choose/Hoisting.h"
#include "choose/Redundancy.h"

#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace racewindow {

/// The last simplification of the pipeline removes the empty ones. No analysis
/// that this would spoil has been asked for yet.
static void addPreheaders(LoopInfo &Loops, DominatorTree &Dominators) {
  for (Loop *L : Loops.getLoopsInPreorder())
    if (!L->getLoopPreheader())
      InsertPreheaderForLoop(L, &Dominators, &Loops, nullptr,
                             /*PreserveLCSSA=*/false);
}

static void merge(Function &F, std::vector<Access> &Accesses, Plan &Chosen,
                  const Synchronization &Sync,
                  FunctionAnalysisManager &Analyses) {
  auto &Loops = Analyses.getResult<LoopAnalysis>(F);
  addPreheaders(Loops, Analyses.getResult<DominatorTreeAnalysis>(F));
  auto &Evolution = Analyses.getResult<ScalarEvolutionAnalysis>(F);
  Flow Paths(F, Loops, Sync);
  for (Access &Each : Accesses)
    if (!Each.At->isVolatile())
      findOrigin(Each, Evolution);

  dropRedundant(Accesses, Paths);
  if (!Loops.empty()) {
    hoistFromLoops(Accesses, Chosen.Ranges, Paths, Evolution);
    dropRedundant(Accesses, Paths);
  }
  Chosen.Sites = groupIntoSites(Accesses, Paths);

  // Scalar evolution is large, and of no further use.
  Analyses.invalidate(F, PreservedAnalyses::allInSet<CFGAnalyses>());
}

Plan chooseChecks(Function &F, bool MayMerge, Privacy &Private,
                  const Synchronization &Sync,
                  FunctionAnalysisManager &Analyses) {
  Plan Chosen;
  if (!F.hasFnAttribute(Attribute::SanitizeThread))
    return Chosen;
  std::vector<Access> Accesses = collectAccesses(F, Private, Chosen);
  if (MayMerge && !Accesses.empty())
    merge(F, Accesses, Chosen, Sync, Analyses);
  else
    append_range(Chosen.Sites, map_range(Accesses, siteOf));
  return Chosen;
}

} // namespace racewindow

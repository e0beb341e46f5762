#include "emit/Policy.h"

#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/InstIterator.h"

#include <cmath>

using namespace llvm;

namespace racewindow {

// An inline probe is about 70 bytes larger than a call, and twice as fast. A
// block's frequency is its estimated runs for each call of its function; a
// function's warmth is a guess at how often it is called.

/// The module's budget, which aims at twice ThreadSanitizer's size.
constexpr size_t BaseBudget = 4;
constexpr size_t InstructionsPerInlineProbe = 13;

/// In a loop, a probe that reaches both of these is inline even over the
/// budget.
constexpr double HotScore = 4;
constexpr double HotFrequency = 0.25;

/// A probe below this frequency is never inline.
constexpr double ColdFrequency = 0.002;

constexpr double WarmthOfMain = 1;
constexpr double WarmthOfUnknown = 8;
constexpr double MaxWarmth = 64;

static double frequencyOf(Instruction &I, FunctionAnalysisManager &Analyses) {
  const auto &Estimate =
      Analyses.getResult<BlockFrequencyAnalysis>(*I.getFunction());
  return static_cast<double>(
             Estimate.getBlockFreq(I.getParent()).getFrequency()) /
         Estimate.getEntryFreq().getFrequency();
}

/// What it gets from callers that this module cannot see.
static double ownWarmth(const Function &F) {
  if (F.hasFnAttribute(Attribute::Cold) || F.getSection() == ".text.startup")
    return 0;
  if (F.getName() == "main")
    return WarmthOfMain;
  if (F.hasAddressTaken() || !F.isDiscardableIfUnused())
    return WarmthOfUnknown;
  // The linker may choose this copy of an inline function for all modules.
  return F.hasLocalLinkage() ? 0 : WarmthOfMain / 2;
}

/// A function is as warm as the warmest call to it.
static DenseMap<const Function *, double>
estimateWarmth(ArrayRef<FunctionProbes> Functions,
               FunctionAnalysisManager &Analyses) {
  DenseMap<const Function *, double> Warmth;
  SmallVector<Function *> Pending;
  for (const FunctionProbes &Each : reverse(Functions)) {
    Warmth[Each.F] = ownWarmth(*Each.F);
    Pending.push_back(Each.F);
  }
  while (!Pending.empty()) {
    Function *Caller = Pending.pop_back_val();
    for (Instruction &I : instructions(Caller)) {
      auto *Call = dyn_cast<CallBase>(&I);
      auto Callee = Warmth.find(Call ? Call->getCalledFunction() : nullptr);
      if (Callee == Warmth.end())
        continue;
      double Passed =
          std::min(Warmth[Caller] * frequencyOf(I, Analyses), MaxWarmth);
      // Only a rise by half is passed on, which bounds the visits.
      if (Passed > std::max(Callee->second * 1.5, ColdFrequency))
        Pending.push_back(Call->getCalledFunction());
      Callee->second = std::max(Callee->second, Passed);
    }
  }
  return Warmth;
}

static size_t budgetedInstructions(const Function &F) {
  if (F.hasOptSize())
    return 0;
  // Eager inlining has already spent a part of what these may grow by.
  return F.getInstructionCount() / (F.hasLinkOnceODRLinkage() ? 2 : 1);
}

void chooseInlineProbes(MutableArrayRef<FunctionProbes> Functions,
                        FunctionAnalysisManager &Analyses) {
  struct Candidate {
    double Score;
    size_t Order;
    Probe *Chosen;
  };
  std::vector<Candidate> Ranked;
  size_t Instructions = 0;
  size_t Hot = 0;
  auto Warmth = estimateWarmth(Functions, Analyses);
  for (auto &[F, Probes] : Functions) {
    Instructions += budgetedInstructions(*F);
    const auto &Loops = Analyses.getResult<LoopAnalysis>(*F);
    for (Probe &Each : Probes) {
      double Frequency = frequencyOf(*Each.At, Analyses);
      if (Frequency < ColdFrequency)
        continue;
      // Branches are seldom as even as the estimate assumes, hence the root.
      double Score = Warmth[F] * std::sqrt(Frequency);
      Each.IsInline = Score >= HotScore && Frequency >= HotFrequency &&
                      Loops.getLoopFor(Each.At->getParent());
      Hot += Each.IsInline;
      if (!Each.IsInline)
        Ranked.push_back({Score, Ranked.size(), &Each});
    }
  }
  sort(Ranked, [](const Candidate &A, const Candidate &B) {
    return std::pair(-A.Score, A.Order) < std::pair(-B.Score, B.Order);
  });
  size_t Budget = Instructions / InstructionsPerInlineProbe;
  Budget = BaseBudget + Budget - std::min(Budget, Hot);
  for (const Candidate &Each : ArrayRef(Ranked).take_front(Budget))
    Each.Chosen->IsInline = true;
}

} // namespace racewindow

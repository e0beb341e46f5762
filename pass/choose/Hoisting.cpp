#include "choose/Hoisting.h"

#include "Compat.h"
#include "abi/Abi.h"
#include "choose/Location.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace racewindow {

static int64_t constantTerm(const SCEV *Sum) {
  while (isa<SCEVAddExpr, SCEVAddRecExpr>(Sum))
    Sum = Sum->operands().front();
  const auto *Term = dyn_cast<SCEVConstant>(Sum);
  return Term && Term->getAPInt().isSignedIntN(32)
             ? Term->getAPInt().getSExtValue()
             : 0;
}

static const SCEV *plus(const SCEV *Sum, int64_t Term,
                        ScalarEvolution &Evolution) {
  return Evolution.getAddExpr(Sum,
                              Evolution.getConstant(APInt(64, Term, true)));
}

void findOrigin(Access &Each, ScalarEvolution &Evolution) {
  const SCEV *Address = Evolution.getSCEV(Each.Pointer);
  Each.Offset = constantTerm(Address);
  Each.Origin = plus(Address, -Each.Offset, Evolution);
}

namespace {

/// Accesses of one kind and one source line that leave no gap in an iteration.
struct Run {
  Access Whole;
  SmallVector<Access *, 4> Parts;
};

class LoopHoisting {
public:
  LoopHoisting(const Loop &L, const Flow &Paths, ScalarEvolution &Evolution,
               SCEVExpander &Expander, std::vector<Range> &Ranges)
      : L(L), Paths(Paths), Evolution(Evolution), Expander(Expander),
        Ranges(Ranges), Before(L.getLoopPreheader()->getTerminator()) {}

  void run(AccessesByPlace &Places) {
    MapVector<const SCEV *, SmallVector<Access *>> Moving;
    for (Access *Each : sureAccesses(Places)) {
      if (!Evolution.isLoopInvariant(Each->Origin, &L))
        Moving[Each->Origin].push_back(Each);
      else if (moveToPreheader(*Each, Evolution.getSCEV(Each->Pointer)))
        Places[Before].push_back(Each);
    }
    if (Moving.empty() || !findRepeats())
      return;
    for (auto &[Origin, Accesses] : Moving)
      if (std::optional<int64_t> Stride = strideOf(Origin))
        hoistSweeps(Accesses, *Stride, Places);
  }

private:
  /// Those that every iteration makes, the last one too.
  SmallVector<Access *> sureAccesses(AccessesByPlace &Places) const {
    SmallVector<Access *> Sure;
    for (BasicBlock *Block = L.getHeader(); Block;
         Block = Paths.nextSureBlock(*Block)) {
      for (Instruction &I : *Block) {
        for (Access *Each : Places.lookup(&I))
          if (Each->Origin && Each->At == &I)
            Sure.push_back(Each);
        if (!Paths.Sync.canCheckAhead(I))
          return Sure;
      }
    }
    return Sure;
  }

  Value *expand(const SCEV *Expression) {
    return Expander.expandCodeFor(Expression, nullptr, Before);
  }

  bool moveToPreheader(Access &Each, const SCEV *Address) {
    if (!Expander.isSafeToExpandAt(Address, Before))
      return false;
    Each.At = Before;
    Each.Pointer = expand(Address);
    Each.IsMerged = true;
    return true;
  }

  bool findRepeats() {
    Repeats = Evolution.getBackedgeTakenCount(&L);
    if (isa<SCEVCouldNotCompute>(Repeats) ||
        Evolution.getTypeSizeInBits(Repeats->getType()) > 64 ||
        !Expander.isSafeToExpandAt(Repeats, Before) ||
        !Paths.runsUndisturbed(L))
      return false;
    // A hook costs as much as this many inline checks.
    constexpr unsigned BreakEvenTrips = 3;
    unsigned MaxTrips = Evolution.getSmallConstantMaxTripCount(&L);
    if (MaxTrips != 0 && MaxTrips <= BreakEvenTrips &&
        !isa<SCEVConstant>(Repeats))
      return false;
    Repeats = Evolution.getNoopOrZeroExtend(
        Repeats, Type::getInt64Ty(Before->getContext()));
    return true;
  }

  std::optional<int64_t> strideOf(const SCEV *Origin) const {
    const auto *Series = dyn_cast<SCEVAddRecExpr>(Origin);
    if (!Series || Series->getLoop() != &L ||
        !Expander.isSafeToExpandAt(Series->getStart(), Before))
      return std::nullopt;
    const auto *Step =
        dyn_cast<SCEVConstant>(Series->getStepRecurrence(Evolution));
    if (!Step || !Step->getAPInt().isSignedIntN(32))
      return std::nullopt;
    return Step->getAPInt().getSExtValue();
  }

  /// Writes come first, so that they can stand for reads of the same bytes.
  static SmallVector<Run> findRuns(MutableArrayRef<Access *> Accesses) {
    sort(Accesses, [](const Access *A, const Access *B) {
      return std::tuple(!A->IsWrite, A->Offset, A) <
             std::tuple(!B->IsWrite, B->Offset, B);
    });
    SmallVector<Run> Runs;
    for (Access *Next : Accesses) {
      auto *Open = find_if(Runs, [&](const Run &Each) {
        return Each.Whole.IsWrite == Next->IsWrite &&
               Next->Offset <= Each.Whole.end() &&
               isSameLine(Each.Whole.Location, Next->Location);
      });
      if (Open == Runs.end())
        Open = &Runs.emplace_back(Run{*Next, {}});
      Open->Parts.push_back(Next);
      Open->Whole.Size =
          std::max(Open->Whole.end(), Next->end()) - Open->Whole.Offset;
    }
    return Runs;
  }

  void hoistSweeps(MutableArrayRef<Access *> Accesses, int64_t Stride,
                   AccessesByPlace &Places) {
    SmallVector<Access> Swept;
    for (Run &Each : findRuns(Accesses)) {
      bool IsCovered = any_of(
          Swept, [&](const Access &Done) { return Done.covers(Each.Whole); });
      if (!IsCovered && Each.Whole.Size < std::abs(Stride))
        continue;
      for (Access *Part : Each.Parts)
        Part->At = nullptr;
      if (IsCovered)
        continue;
      Swept.push_back(Each.Whole);
      hoistSweep(Each, Stride, Places);
    }
  }

  void hoistSweep(const Run &Sweep, int64_t Stride, AccessesByPlace &Places) {
    const Access &Whole = Sweep.Whole;
    const SCEV *Travel = Evolution.getMulExpr(
        Repeats, Evolution.getConstant(APInt(64, std::abs(Stride))));
    const SCEV *Size = plus(Travel, Whole.Size, Evolution);
    const SCEV *Lowest = plus(cast<SCEVAddRecExpr>(Whole.Origin)->getStart(),
                              Whole.Offset, Evolution);
    if (Stride < 0)
      Lowest = Evolution.getAddExpr(Lowest, Evolution.getNegativeSCEV(Travel));

    const auto *Known = dyn_cast<SCEVConstant>(Size);
    Access &Small = *Sweep.Parts.front();
    if (Known && Known->getAPInt().ule(abi::MaxSiteSpan) &&
        moveToPreheader(Small, Lowest)) {
      Small.Size = Known->getAPInt().getSExtValue();
      findOrigin(Small, Evolution);
      Places[Before].push_back(&Small);
      return;
    }
    Ranges.push_back({Before, Whole.Location, expand(Lowest), expand(Size),
                      Whole.IsWrite, /*IsLoop=*/true});
  }

  const Loop &L;
  const Flow &Paths;
  ScalarEvolution &Evolution;
  SCEVExpander &Expander;
  std::vector<Range> &Ranges;
  Instruction *Before;
  const SCEV *Repeats = nullptr; ///< The iterations after the first.
};

} // namespace

void hoistFromLoops(std::vector<Access> &Accesses, std::vector<Range> &Ranges,
                    const Flow &Paths, ScalarEvolution &Evolution) {
  AccessesByPlace Places = indexByPlace(Accesses);
  auto OuterFirst = Paths.Loops.getLoopsInPreorder();
  // Inner loops come first, so that what leaves one can leave the next.
  for (const Loop *L : reverse(OuterFirst)) {
    if (!L->getLoopPreheader() || !Paths.isQuiet(*L))
      continue;
    SCEVExpander Expander = compat::expander(Evolution);
    LoopHoisting(*L, Paths, Evolution, Expander, Ranges).run(Places);
  }
  llvm::erase_if(Accesses, [](const Access &Each) { return !Each.At; });
}

} // namespace racewindow

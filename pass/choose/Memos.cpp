#include "choose/Memos.h"

#include "llvm/ADT/MapVector.h"

using namespace llvm;

namespace racewindow {

/// A check that finds its bit clear costs more than one without a bit, so the
/// site must be expected to run this many times between resets.
constexpr double MinRunsPerReset = 2;
static_assert(MinRunsPerReset > 1, "findResets relies on it");

namespace {

struct Candidate {
  Memo Bits;
  double ResetFrequency = 0;
};

} // namespace

static Candidate findResets(const Loop &L, const Flow &Paths,
                            const BlockFrequencyInfo &Frequencies) {
  Candidate Found;
  auto ResetAtEnd = [&](BasicBlock *Block) {
    Found.Bits.Resets.push_back(Block->getTerminator());
    Found.ResetFrequency += Frequencies.getBlockFreq(Block).getFrequency();
  };
  for (BasicBlock *Before : predecessors(L.getHeader()))
    if (!L.contains(Before))
      ResetAtEnd(Before);
  // The end will do: a site in such a block runs too seldom to get a bit.
  for (BasicBlock *Block : L.blocks())
    if (Paths.hasBarrier(Block))
      ResetAtEnd(Block);
  return Found;
}

void chooseMemos(Plan &Chosen, const Flow &Paths, ScalarEvolution &Evolution,
                 const BlockFrequencyInfo &Frequencies) {
  MapVector<const Loop *, Candidate> Candidates;
  for (const Loop *L : Paths.Loops.getLoopsInPreorder())
    Candidates[L] = findResets(*L, Paths, Frequencies);

  for (auto [Index, Each] : enumerate(Chosen.Sites)) {
    Access &First = Each.Members.front();
    const BasicBlock *Block = First.At->getParent();
    double Limit =
        Frequencies.getBlockFreq(Block).getFrequency() / MinRunsPerReset;
    Candidate *Best = nullptr;
    for (const Loop *L = Paths.Loops.getLoopFor(Block);
         L && First.Origin && Evolution.isLoopInvariant(First.Origin, L);
         L = L->getParentLoop()) {
      Candidate &Next = Candidates[L];
      if (Next.ResetFrequency <= (Best ? Best->ResetFrequency : Limit) &&
          Next.Bits.Sites.size() < Memo::Capacity)
        Best = &Next;
    }
    if (Best) {
      Best->Bits.Sites.push_back(Index);
      First.IsMerged = true;
    }
  }
  for (auto &[L, Found] : Candidates)
    if (!Found.Bits.Sites.empty())
      Chosen.Memos.push_back(std::move(Found.Bits));
}

} // namespace racewindow

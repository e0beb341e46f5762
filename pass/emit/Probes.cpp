#include "emit/Probes.h"

#include "emit/Weaver.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace racewindow {

/// Where control arrives from a deeper frame that never returned.
static void listLandings(Function &F, std::vector<Probe> &Probes) {
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallBase>(&I);
    bool ReturnsTwice =
        Call && (Call->hasFnAttr(Attribute::ReturnsTwice) ||
                 Call->getIntrinsicID() == Intrinsic::eh_sjlj_setjmp);
    if (auto *Invoke = dyn_cast<InvokeInst>(&I); Invoke && ReturnsTwice)
      Probes.push_back({Probe::Kind::Land,
                        &*Invoke->getNormalDest()->getFirstInsertionPt()});
    else if (ReturnsTwice || isa<LandingPadInst>(I))
      Probes.push_back({Probe::Kind::Land, I.getNextNode()});
  }
}

/// An exception leaves without a probe: the next landing sets the depth.
static void listExits(Function &F, std::vector<Probe> &Probes) {
  for (BasicBlock &Block : F) {
    if (CallInst *Tail = Block.getTerminatingMustTailCall())
      Probes.push_back({Probe::Kind::Leave, Tail});
    else if (isa<ReturnInst>(Block.getTerminator()))
      Probes.push_back({Probe::Kind::Leave, Block.getTerminator()});
  }
}

static void makeRoomForProbes(Function &F) {
  // The back end does not see the calls that assembly makes.
  F.addFnAttr(Attribute::NoRedZone);
  // `lea` would ignore the %fs of a thread-local operand.
  F.addFnAttr("indirect-tls-seg-refs");
  // Inlined by LTO, its frame would name the wrong caller.
  F.removeFnAttr(Attribute::AlwaysInline);
  F.addFnAttr(Attribute::NoInline);
}

std::vector<Probe> placeProbes(Function &F, const Plan &Chosen) {
  if (Chosen.Sites.empty() && none_of(instructions(F), mayUseLog))
    return {};
  makeRoomForProbes(F);
  std::vector<Probe> Probes = {
      {Probe::Kind::Enter, &*F.front().getFirstNonPHIOrDbgOrAlloca()}};
  listLandings(F, Probes);
  for (const Site &Each : Chosen.Sites)
    Probes.push_back({Probe::Kind::Check, Each.Members.front().At, &Each});
  listExits(F, Probes);
  return Probes;
}

} // namespace racewindow

#include "emit/Weaver.h"

#include "abi/Abi.h"
#include "choose/Synchronization.h"
#include "emit/Carrying.h"
#include "emit/Sequences.h"

#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace racewindow {

bool mayUseLog(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  // What is still atomic, fences aside, becomes a call to libatomic.
  if (!Call)
    return I.isAtomic() && !isa<FenceInst>(I);
  // In a library, a thread's first use of such a variable may allocate.
  if (Call->getIntrinsicID() == Intrinsic::threadlocal_address)
    return I.getModule()->getPICLevel() != PICLevel::NotPIC &&
           I.getModule()->getPIELevel() == PIELevel::Default;
  if (isa<IntrinsicInst>(Call))
    return is_contained({Intrinsic::memcpy, Intrinsic::memmove,
                         Intrinsic::memset, Intrinsic::eh_sjlj_setjmp},
                        Call->getIntrinsicID());
  return !isInertAssembly(*Call) && !Call->doesNotAccessMemory();
}

namespace {

/// A probe or, if there is none, an instruction that may use the log.
struct Step {
  Instruction *At;
  const Probe *Emitted;
};

class Weaver {
public:
  explicit Weaver(Function &F) : F(F), Builder(F.getContext()) {}

  void run(ArrayRef<Probe> Probes, FunctionAnalysisManager &Analyses) {
    listSteps(Probes);

    Receivers = findReceivers(F, summarize(),
                              Analyses.getResult<BlockFrequencyAnalysis>(F));
    findTakers();
    if (!Receivers.empty()) {
      Builder.SetInsertPoint(&F.front().front());
      for (Type *Carried : std::initializer_list<Type *>{
               Builder.getPtrTy(), Builder.getInt64Ty(), Builder.getInt64Ty()})
        Slots.push_back(Builder.CreateAlloca(Carried));
    }
    for (BasicBlock &Block : F)
      weave(Block);
    if (!Slots.empty())
      PromoteMemToReg(Slots, Analyses.getResult<DominatorTreeAnalysis>(F));
  }

private:
  void listSteps(ArrayRef<Probe> Probes) {
    DenseMap<const Instruction *, SmallVector<const Probe *, 1>> Places;
    for (const Probe &Each : Probes)
      Places[Each.At].push_back(&Each);
    for (BasicBlock &Block : F) {
      for (Instruction &I : Block) {
        for (const Probe *Each : Places.lookup(&I))
          Steps[&Block].push_back({&I, Each});
        if (mayUseLog(I))
          Steps[&Block].push_back({&I, nullptr});
      }
    }
  }

  TouchesByBlock summarize() const {
    TouchesByBlock Touches;
    for (const auto &[Block, List] : Steps) {
      BlockTouches &Done = Touches[Block];
      for (const Step &Each : List) {
        Done.Last = Each.Emitted ? Touch::Use : Touch::Clobber;
        Done.First = Done.First == Touch::None ? Done.Last : Done.First;
        Done.EndsInCall = !Each.Emitted && Each.At->isTerminator();
      }
    }
    return Touches;
  }

  /// Only forward edges count, so each iteration of a loop ends its run.
  void findTakers() {
    DenseSet<const BasicBlock *> Takers;
    for (BasicBlock &Block : reverse(F)) {
      if (!succ_empty(&Block) &&
          all_of(successors(&Block),
                 [&](BasicBlock *Next) { return Takers.contains(Next); }))
        BeforeTakers.insert(&Block);
      ArrayRef<Step> List = Steps[&Block];
      if (Receivers.contains(&Block) &&
          (List.empty() ? BeforeTakers.contains(&Block)
                        : List.front().Emitted != nullptr))
        Takers.insert(&Block);
    }
  }

  Registers loadRegisters() {
    constexpr unsigned SegmentFs = 257;
    Type *Word = Builder.getInt64Ty();
    auto *Offset = cast<GlobalVariable>(
        F.getParent()->getOrInsertGlobal(StateOffsetName, Word));
    return registersOf(Builder.CreateLoad(
        Builder.getPtrTy(),
        Builder.CreateIntToPtr(Builder.CreateLoad(Word, Offset),
                               Builder.getPtrTy(SegmentFs))));
  }

  Value *loadField(Value *State, size_t Offset) {
    return Builder.CreateLoad(
        Builder.getInt64Ty(),
        Builder.CreatePtrAdd(State, Builder.getInt64(Offset)));
  }

  Registers registersOf(Value *State) {
    return {State, loadField(State, offsetof(abi::FastState, Index)),
            loadField(State, offsetof(abi::FastState, Time))};
  }

  void moveTo(BasicBlock &Block, BasicBlock::iterator Place) {
    Builder.SetInsertPoint(&Block, Place);
    Builder.SetCurrentDebugLocation(Place->getDebugLoc());
  }

  void weave(BasicBlock &Block) {
    Registers Received;
    if (Receivers.contains(&Block)) {
      moveTo(Block, Block.getFirstInsertionPt());
      auto Load = [&](AllocaInst *Slot) {
        return Builder.CreateLoad(Slot->getAllocatedType(), Slot);
      };
      Received = {Load(Slots[0]), Load(Slots[1]), Load(Slots[2]),
                  Arrivals[&Block].Pending};
    }
    Live = Received;
    unsigned Run = Arrivals[&Block].Run;

    ArrayRef<Step> List = Steps[&Block];
    for (auto [Index, Each] : enumerate(List)) {
      if (!Each.Emitted) {
        Live = {};
        continue;
      }
      moveTo(Block, Each.At->getIterator());
      bool IsTakenOver = Index + 1 < List.size()
                             ? List[Index + 1].Emitted != nullptr
                             : BeforeTakers.contains(&Block);
      bool GoesOn =
          Each.Emitted->IsInline && IsTakenOver && Run + 1 < abi::LongestRun;
      Run = GoesOn ? Run + 1 : 0;
      Form Inline = GoesOn ? Form::InlineInRun : Form::Inline;
      emit(*Each.Emitted, Each.Emitted->IsInline ? Inline : Form::Stub);
    }

    if (none_of(successors(&Block),
                [&](BasicBlock *Next) { return Receivers.contains(Next); }))
      return;
    moveTo(Block, Block.getTerminator()->getIterator());
    if (!Live.State)
      Live = loadRegisters();
    if (!all_of(successors(&Block),
                [](BasicBlock *Next) { return Next->getUniquePredecessor(); }))
      settleIndex(Builder, Live);
    for (BasicBlock *Next : successors(&Block))
      Arrivals[Next] = {Live.Pending, std::max(Run, Arrivals[Next].Run)};
    if (Live.State != Received.State) {
      Builder.CreateStore(Live.State, Slots[0]);
      Builder.CreateStore(Live.Time, Slots[2]);
    }
    if (Live.Index != Received.Index)
      Builder.CreateStore(Live.Index, Slots[1]);
  }

  void emit(const Probe &Each, Form How) {
    if (Each.What == Probe::Kind::Enter) {
      // With a line, a debugger would take it for the end of the prologue.
      Builder.SetCurrentDebugLocation({});
      if (Each.IsInline)
        Live = registersOf(emitFindState(Builder));
    }
    if (Each.IsInline && !Live.State)
      Live = loadRegisters();

    switch (Each.What) {
    case Probe::Kind::Enter:
      Depth = emitEnter(Builder, Live, How);
      break;
    case Probe::Kind::Land:
      emitSetDepth(Builder, Builder.CreateAdd(Depth, Builder.getInt32(1)), Live,
                   How);
      break;
    case Probe::Kind::Leave:
      emitSetDepth(Builder, Depth, Live, How);
      break;
    case Probe::Kind::Check:
      emitCheck(Builder, *Each.Checked, Live, How);
      break;
    }
  }

  Function &F;
  IRBuilder<> Builder;
  DenseMap<const BasicBlock *, SmallVector<Step, 2>> Steps;
  DenseSet<const BasicBlock *> Receivers;

  /// Blocks after which every path soon has a probe, which can end the run.
  DenseSet<const BasicBlock *> BeforeTakers;

  /// The words of the run that goes on into a block: those that the index has
  /// yet to be moved past, and the most that there can be in all.
  struct Arrival {
    unsigned Pending = 0;
    unsigned Run = 0;
  };
  DenseMap<const BasicBlock *, Arrival> Arrivals;

  /// Where State, Index and Time cross blocks, until they are promoted.
  SmallVector<AllocaInst *, 3> Slots;

  Registers Live; ///< Null after a call.
  Value *Depth = nullptr;
};

} // namespace

void weaveProbes(Function &F, ArrayRef<Probe> Probes,
                 FunctionAnalysisManager &Analyses) {
  Weaver(F).run(Probes, Analyses);
}

} // namespace racewindow

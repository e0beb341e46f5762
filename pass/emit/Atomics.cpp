#include "emit/Atomics.h"

#include "choose/Location.h"
#include "emit/Hook.h"
#include "emit/LockedAssembly.h"
#include "emit/SiteData.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;

namespace racewindow {

static abi::Order orderOf(AtomicOrdering Ordering) {
  return static_cast<abi::Order>(toCABI(Ordering));
}

static std::optional<abi::Update> updateOf(AtomicRMWInst::BinOp Operation) {
  switch (Operation) {
  case AtomicRMWInst::Xchg:
    return abi::Update::Exchange;
  case AtomicRMWInst::Add:
    return abi::Update::Add;
  case AtomicRMWInst::Sub:
    return abi::Update::Sub;
  case AtomicRMWInst::And:
    return abi::Update::And;
  case AtomicRMWInst::Or:
    return abi::Update::Or;
  case AtomicRMWInst::Xor:
    return abi::Update::Xor;
  case AtomicRMWInst::Nand:
    return abi::Update::Nand;
  default:
    return std::nullopt;
  }
}

namespace {

/// Builds the hook calls that stand for one atomic instruction.
class AtomicLowering {
public:
  AtomicLowering(Instruction &I, Value *Address, Type *ValueType)
      : Builder(&I), Address(Address), ValueType(ValueType),
        Size(I.getDataLayout().getTypeStoreSize(ValueType)) {
    Builder.SetCurrentDebugLocation(locationOf(I));
  }

  /// The back end turns misaligned and oversized ones into calls to libatomic,
  /// which the runtime intercepts.
  bool hasHook(Align Alignment) const {
    return Address->getType()->getPointerAddressSpace() == 0 && Size <= 16 &&
           Alignment.value() >= Size;
  }

  Value *load(AtomicOrdering Ordering) {
    return fromBits(call(Hook::atomic_load, Hook::wide_load,
                         {Address, site(false, Ordering)}));
  }

  Value *store(StoreInst &Store) {
    return call(Hook::atomic_store, Hook::wide_store,
                {Address, site(true, Store.getOrdering()),
                 toBits(Store.getValueOperand())});
  }

  Value *update(AtomicRMWInst &Update) {
    std::optional<abi::Update> Operation = updateOf(Update.getOperation());
    if (!Operation)
      return updateInLoop(Update);
    Value *Site =
        site(true, Update.getOrdering(), AtomicOrdering::Monotonic, *Operation);
    return fromBits(call(Hook::atomic_update, Hook::wide_update,
                         {Address, Site, toBits(Update.getValOperand())}));
  }

  Value *compareExchange(AtomicCmpXchgInst &Exchange) {
    auto [Found, Succeeded] = compareExchange(
        site(true, Exchange.getSuccessOrdering(),
             Exchange.getFailureOrdering()),
        Exchange.getCompareOperand(), Exchange.getNewValOperand());
    Value *Pair = PoisonValue::get(Exchange.getType());
    return Builder.CreateInsertValue(Builder.CreateInsertValue(Pair, Found, 0),
                                     Succeeded, 1);
  }

private:
  std::pair<Value *, Value *> compareExchange(Value *Site, Value *Expected,
                                              Value *Desired) {
    Value *Found = fromBits(
        call(Hook::atomic_compare_exchange, Hook::wide_compare_exchange,
             {Address, Site, toBits(Expected), toBits(Desired)}));
    return {Found, Builder.CreateICmpEQ(toBits(Found), toBits(Expected))};
  }

  Value *updateInLoop(AtomicRMWInst &Update) {
    Value *First = load(AtomicOrdering::Monotonic);
    BasicBlock *Before = Update.getParent();
    BasicBlock *Retry = Before->splitBasicBlock(&Update);
    BasicBlock *Done = Retry->splitBasicBlock(&Update);
    Retry->getTerminator()->eraseFromParent();

    Builder.SetInsertPoint(Retry);
    PHINode *Old = Builder.CreatePHI(ValueType, 2);
    Value *New = buildAtomicRMWValue(Update.getOperation(), Builder, Old,
                                     Update.getValOperand());
    auto [Found, Succeeded] =
        compareExchange(site(true, Update.getOrdering()), Old, New);
    Builder.CreateCondBr(Succeeded, Done, Retry);
    Old->addIncoming(First, Before);
    Old->addIncoming(Found, Retry);
    return Found;
  }

  Value *call(Hook Narrow, Hook Wide, ArrayRef<Value *> Arguments) {
    return callHook(Builder, Size == 16 ? Wide : Narrow, Arguments);
  }

  Value *site(bool IsWrite, AtomicOrdering OnSuccess,
              AtomicOrdering OnFailure = AtomicOrdering::Monotonic,
              abi::Update Operation = abi::Update::Exchange) {
    return createSites<abi::AtomicSite>(
        *Builder.GetInsertBlock()->getParent(),
        encodeAtomic({static_cast<uint8_t>(Size), orderOf(OnSuccess),
                      orderOf(OnFailure), Operation},
                     IsWrite));
  }

  Type *bitsType() { return Builder.getIntNTy(8 * Size); }
  Value *toBits(Value *V) {
    return Builder.CreateBitOrPointerCast(V, bitsType());
  }
  Value *fromBits(Value *Bits) {
    return Builder.CreateBitOrPointerCast(Builder.CreateTrunc(Bits, bitsType()),
                                          ValueType);
  }

  IRBuilder<> Builder;
  Value *Address;
  Type *ValueType;
  uint64_t Size;
};

} // namespace

static Value *lowerFence(FenceInst &Fence) {
  if (Fence.getSyncScopeID() == SyncScope::SingleThread)
    return nullptr;
  IRBuilder<> Builder(&Fence);
  return callHook(
      Builder, Hook::fence,
      Builder.getInt32(static_cast<uint32_t>(orderOf(Fence.getOrdering()))));
}

/// Returns what replaces \p I, or null if it stays.
static Value *lowerAtomic(Instruction &I) {
  if (auto *Load = dyn_cast<LoadInst>(&I)) {
    AtomicLowering Lower(I, Load->getPointerOperand(), Load->getType());
    return Lower.hasHook(Load->getAlign()) ? Lower.load(Load->getOrdering())
                                           : nullptr;
  }
  if (auto *Store = dyn_cast<StoreInst>(&I)) {
    AtomicLowering Lower(I, Store->getPointerOperand(),
                         Store->getValueOperand()->getType());
    return Lower.hasHook(Store->getAlign()) ? Lower.store(*Store) : nullptr;
  }
  if (auto *Update = dyn_cast<AtomicRMWInst>(&I)) {
    AtomicLowering Lower(I, Update->getPointerOperand(), Update->getType());
    return Lower.hasHook(Update->getAlign()) ? Lower.update(*Update) : nullptr;
  }
  if (auto *Exchange = dyn_cast<AtomicCmpXchgInst>(&I)) {
    AtomicLowering Lower(I, Exchange->getPointerOperand(),
                         Exchange->getNewValOperand()->getType());
    return Lower.hasHook(Exchange->getAlign())
               ? Lower.compareExchange(*Exchange)
               : nullptr;
  }
  return lowerFence(cast<FenceInst>(I));
}

static void redirectGuardCall(CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  auto Replacement =
      StringSwitch<std::optional<Hook>>(Callee ? Callee->getName() : "")
          .Case("__cxa_guard_acquire", Hook::guard_acquire)
          .Case("__cxa_guard_release", Hook::guard_release)
          .Case("__cxa_guard_abort", Hook::guard_abort)
          .Default(std::nullopt);
  if (Replacement)
    Call.setCalledOperand(declareHook(*Call.getModule(), *Replacement));
}

void lowerAtomics(Function &F) {
  SmallVector<Instruction *> Atomics;
  for (Instruction &I : instructions(F)) {
    if (I.hasMetadata(LLVMContext::MD_nosanitize))
      continue;
    auto *Call = dyn_cast<CallBase>(&I);
    if (I.isAtomic())
      Atomics.push_back(&I);
    else if (Call && Call->isInlineAsm())
      announceLockedAssembly(*Call);
    else if (Call)
      redirectGuardCall(*Call);
  }
  for (Instruction *I : Atomics) {
    if (Value *Replacement = lowerAtomic(*I)) {
      I->replaceAllUsesWith(Replacement);
      I->eraseFromParent();
    }
  }
}

} // namespace racewindow

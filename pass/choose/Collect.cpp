#include "choose/Collect.h"

#include "abi/Abi.h"
#include "choose/Location.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstVisitor.h"

using namespace llvm;

namespace racewindow {

/// Without type-based alias information, the stored value gives it away.
static bool isVptrStore(const StoreInst &Store) {
  const Value *Stored = Store.getValueOperand();
  if (!Stored->getType()->isPointerTy())
    return hasVptrTag(Store) &&
           Stored->getType()->getScalarSizeInBits() % 64 == 0;
  const auto *Table = dyn_cast<GlobalVariable>(Stored->stripInBoundsOffsets());
  return hasVptrTag(Store) || (Table && Table->getName().starts_with("_ZTV"));
}

namespace {

class Collector : public InstVisitor<Collector> {
public:
  Collector(Function &F, Privacy &Private, Plan &Chosen)
      : Layout(F.getDataLayout()), Private(Private), Chosen(Chosen) {}

  void visitLoadInst(LoadInst &Load) {
    if (!Load.isAtomic())
      add(Load, Load.getPointerOperand(), sizeOf(Load.getType()), false);
  }

  void visitStoreInst(StoreInst &Store) {
    Value *Pointer = Store.getPointerOperand();
    if (Store.isAtomic() || !Private.needsCheck(Pointer, true))
      return;
    if (isVptrStore(Store))
      Chosen.VptrStores.push_back(&Store);
    else
      add(Store, Pointer, sizeOf(Store.getValueOperand()->getType()), true);
  }

  void visitMemIntrinsic(MemIntrinsic &Transfer) {
    auto *Copy = dyn_cast<MemTransferInst>(&Transfer);
    if (isExpandedInPlace(Transfer)) {
      uint64_t Size = cast<ConstantInt>(Transfer.getLength())->getZExtValue();
      if (Copy)
        add(Transfer, Copy->getRawSource(), Size, false);
      add(Transfer, Transfer.getRawDest(), Size, true);
    } else if (Transfer.getDestAddressSpace() == 0 &&
               (!Copy || Copy->getSourceAddressSpace() == 0)) {
      // Even with nothing to check, libc's function would be intercepted.
      Chosen.Transfers.push_back(&Transfer);
    }
  }

  void visitCallBase(CallBase &Call) {
    for (unsigned Index = 0; Index < Call.arg_size(); ++Index)
      if (Call.isByValArgument(Index))
        add(Call, Call.getArgOperand(Index),
            sizeOf(Call.getParamByValType(Index)), false);
  }

  std::vector<Access> take() { return std::move(Accesses); }

private:
  uint64_t sizeOf(Type *Accessed) const {
    return Layout.getTypeStoreSize(Accessed).getFixedValue();
  }

  void add(Instruction &At, Value *Pointer, uint64_t Size, bool IsWrite) {
    if (Size == 0 || !Private.needsCheck(Pointer, IsWrite))
      return;
    if (Size > abi::MaxSiteSpan) {
      Value *Bytes = ConstantInt::get(Type::getInt64Ty(At.getContext()), Size);
      Chosen.Ranges.push_back({&At, locationOf(At), Pointer, Bytes, IsWrite});
      return;
    }
    int64_t Offset = 0;
    Value *Base = GetPointerBaseWithConstantOffset(Pointer, Offset, Layout);
    if (Base->getType() != Pointer->getType() || !isInt<32>(Offset)) {
      Base = Pointer;
      Offset = 0;
    }
    Accesses.push_back({&At, locationOf(At), Base, Offset,
                        static_cast<int64_t>(Size), IsWrite, At.isVolatile()});
  }

  const DataLayout &Layout;
  Privacy &Private;
  Plan &Chosen;
  std::vector<Access> Accesses;
};

} // namespace

std::vector<Access> collectAccesses(Function &F, Privacy &Private,
                                    Plan &Chosen) {
  Collector Found(F, Private, Chosen);
  for (BasicBlock &Block : F)
    for (Instruction &I : Block)
      if (!I.hasMetadata(LLVMContext::MD_nosanitize))
        Found.visit(I);
  return Found.take();
}

} // namespace racewindow

#include "choose/Collect.h"

#include "abi/Abi.h"
#include "choose/Location.h"
#include "choose/Pieces.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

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

class Collector {
public:
  Collector(Function &F, Privacy &Private, Plan &Chosen)
      : Layout(F.getDataLayout()), Private(Private), Chosen(Chosen) {}

  void visit(Instruction &I) {
    if (auto *Load = dyn_cast<LoadInst>(&I))
      visitLoad(*Load);
    else if (auto *Store = dyn_cast<StoreInst>(&I))
      visitStore(*Store);
    else if (auto *Select = dyn_cast<SelectInst>(&I))
      addPieces(I, selectedPiecesOf(*Select));
    else if (auto *Transfer = dyn_cast<MemIntrinsic>(&I))
      visitTransfer(*Transfer);
    else if (auto *Intrinsic = dyn_cast<IntrinsicInst>(&I))
      addPieces(I, piecesOf(*Intrinsic));
    else if (auto *Call = dyn_cast<CallBase>(&I))
      visitCall(*Call);
  }

  std::vector<Access> take() { return std::move(Accesses); }

private:
  void visitLoad(LoadInst &Load) {
    if (Load.isAtomic() || isSpeculatedForSelect(Load))
      return;
    if (auto Pieces = usedPiecesOf(Load))
      addPieces(Load, *Pieces);
    else
      add(Load, Load.getPointerOperand(), sizeOf(Load.getType()), false);
  }

  void visitStore(StoreInst &Store) {
    Value *Pointer = Store.getPointerOperand();
    if (Store.isAtomic() || !Private.needsCheck(Pointer, true))
      return;
    if (isVptrStore(Store))
      Chosen.VptrStores.push_back(&Store);
    else
      add(Store, Pointer, sizeOf(Store.getValueOperand()->getType()), true);
  }

  void visitTransfer(MemIntrinsic &Transfer) {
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

  void visitCall(CallBase &Call) {
    for (unsigned Index = 0; Index < Call.arg_size(); ++Index)
      if (Call.isByValArgument(Index))
        add(Call, Call.getArgOperand(Index),
            sizeOf(Call.getParamByValType(Index)), false);
  }

  uint64_t sizeOf(Type *Accessed) const {
    return Layout.getTypeStoreSize(Accessed).getFixedValue();
  }

  void add(Instruction &At, Value *Pointer, uint64_t Size, bool IsWrite) {
    if (Size != 0 && Private.needsCheck(Pointer, IsWrite))
      addChecked(At, Pointer, Size, IsWrite);
  }

  void addChecked(Instruction &At, Value *Pointer, uint64_t Size,
                  bool IsWrite) {
    if (Size > abi::MaxSiteSpan) {
      Value *Bytes = ConstantInt::get(Type::getInt64Ty(At.getContext()), Size);
      Chosen.Ranges.push_back({&At, locationOf(At), Pointer, Bytes, IsWrite});
      return;
    }
    Accesses.push_back(
        {&At, locationOf(At), Pointer, static_cast<int64_t>(Size), IsWrite});
  }

  void addPieces(Instruction &At, ArrayRef<Piece> Pieces) {
    for (const Piece &Each : Pieces) {
      if (!Private.needsCheck(Each.Address, Each.IsWrite))
        continue;
      Value *Address = Each.Address;
      if (Each.Condition)
        Address = IRBuilder<>(&At).CreateSelect(Each.Condition, Address,
                                                decoy(*At.getFunction()));
      if (auto *Size = dyn_cast<ConstantInt>(Each.Size))
        addChecked(At, Address, Size->getZExtValue(), Each.IsWrite);
      else
        Chosen.Ranges.push_back(
            {&At, locationOf(At), Address, Each.Size, Each.IsWrite});
    }
  }

  /// A check that is not due goes to this slot, which spares it a branch.
  Value *decoy(Function &F) {
    if (!Decoy)
      Decoy = IRBuilder<>(&F.front().front())
                  .CreateAlloca(ArrayType::get(Type::getInt8Ty(F.getContext()),
                                               abi::MaxSiteSpan));
    return Decoy;
  }

  Value *Decoy = nullptr;
  const DataLayout &Layout;
  Privacy &Private;
  Plan &Chosen;
  std::vector<Access> Accesses;
};

} // namespace

std::vector<Access> collectAccesses(Function &F, Privacy &Private,
                                    Plan &Chosen) {
  Collector Found(F, Private, Chosen);
  for (Instruction &I : instructions(F))
    if (!I.hasMetadata(LLVMContext::MD_nosanitize))
      Found.visit(I);
  return Found.take();
}

} // namespace racewindow

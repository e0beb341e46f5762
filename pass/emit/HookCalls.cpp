#include "emit/HookCalls.h"

#include "Compat.h"
#include "choose/Location.h"
#include "emit/Hook.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace racewindow {

static void checkRange(const Range &Bytes) {
  IRBuilder<> Builder(Bytes.At);
  Builder.SetCurrentDebugLocation(Bytes.Location);
  Hook Read = Bytes.IsLoop ? Hook::loop_read : Hook::read;
  Hook Write = Bytes.IsLoop ? Hook::loop_write : Hook::write;
  callHook(Builder, Bytes.IsWrite ? Write : Read, {Bytes.Address, Bytes.Size});
}

static void checkVptrStore(StoreInst &Store) {
  IRBuilder<> Builder(&Store);
  Builder.SetCurrentDebugLocation(locationOf(Store));
  Type *Pointer = Builder.getPtrTy();
  Value *Stored = Store.getValueOperand();
  auto *Vector = dyn_cast<FixedVectorType>(Stored->getType());
  for (unsigned Lane = 0; Lane < (Vector ? Vector->getNumElements() : 1);
       ++Lane) {
    Value *Address = Store.getPointerOperand();
    if (Lane != 0)
      Address = Builder.CreateConstGEP1_32(Pointer, Address, Lane);
    Value *Table = Vector ? Builder.CreateExtractElement(Stored, Lane) : Stored;
    callHook(Builder, Hook::vptr_write,
             {Address, Builder.CreateBitOrPointerCast(Table, Pointer)});
  }
}

static void replaceTransfer(MemIntrinsic &Transfer) {
  IRBuilder<> Builder(&Transfer);
  Builder.SetCurrentDebugLocation(locationOf(Transfer));
  Hook Copy = isa<MemMoveInst>(Transfer) ? Hook::memmove : Hook::memcpy;
  callHook(
      Builder, isa<MemTransferInst>(Transfer) ? Copy : Hook::memset,
      {Transfer.getRawDest(), Transfer.getArgOperand(1), Transfer.getLength()});
  Transfer.eraseFromParent();
}

/// A call to libc would be intercepted and checked a second time.
static void forbidLibraryCall(MemIntrinsic &Transfer) {
  Module &M = *Transfer.getModule();
  Type *To = Transfer.getRawDest()->getType();
  Type *Length = Transfer.getLength()->getType();
  if (Transfer.getIntrinsicID() == Intrinsic::memset)
    Transfer.setCalledFunction(
        compat::intrinsic(M, Intrinsic::memset_inline, {To, Length}));
  else if (Transfer.getIntrinsicID() == Intrinsic::memcpy)
    Transfer.setCalledFunction(
        compat::intrinsic(M, Intrinsic::memcpy_inline,
                          {To, Transfer.getArgOperand(1)->getType(), Length}));
}

void emitHookCalls(Function &F, const Plan &Chosen) {
  for (const Range &Bytes : Chosen.Ranges)
    checkRange(Bytes);
  for (StoreInst *Store : Chosen.VptrStores)
    checkVptrStore(*Store);
  for (MemIntrinsic *Transfer : Chosen.Transfers)
    replaceTransfer(*Transfer);
  for (Instruction &I : instructions(F))
    if (auto *Transfer = dyn_cast<MemIntrinsic>(&I))
      if (isExpandedInPlace(*Transfer))
        forbidLibraryCall(*Transfer);
}

} // namespace racewindow

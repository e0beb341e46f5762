#include "choose/Pieces.h"

#include "Compat.h"

#include "llvm/ADT/SmallBitVector.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace racewindow {

namespace {

/// Which operands of a family of intrinsics play which part.
struct LaneLayout {
  static constexpr int None = -1;

  StringLiteral Prefix;
  int Stored; ///< None for a load.
  int Pointer;
  int Mask;
  int Indices = None;    ///< The scale is then the last operand.
  bool IsPacked = false; ///< The chosen lanes are adjacent in memory.
};

constexpr int Aligned = compat::MaskedAlignmentOperands;
constexpr LaneLayout LaneLayouts[] = {
    {"llvm.masked.load", LaneLayout::None, 0, 1 + Aligned},
    {"llvm.masked.gather", LaneLayout::None, 0, 1 + Aligned},
    {"llvm.masked.store", 0, 1, 2 + Aligned},
    {"llvm.masked.scatter", 0, 1, 2 + Aligned},
    {"llvm.masked.expandload", LaneLayout::None, 0, 1, LaneLayout::None, true},
    {"llvm.masked.compressstore", 0, 1, 2, LaneLayout::None, true},
    {"llvm.x86.sse3.ldu.dq", LaneLayout::None, 0, LaneLayout::None},
    {"llvm.x86.avx.ldu.dq", LaneLayout::None, 0, LaneLayout::None},
    {"llvm.x86.sse2.maskmov.dqu", 0, 2, 1},
    {"llvm.x86.avx.maskload", LaneLayout::None, 0, 1},
    {"llvm.x86.avx2.maskload", LaneLayout::None, 0, 1},
    {"llvm.x86.avx.maskstore", 2, 0, 1},
    {"llvm.x86.avx2.maskstore", 2, 0, 1},
    {"llvm.x86.avx2.gather", LaneLayout::None, 1, 3, 2},
    {"llvm.x86.avx512.mask.gather", LaneLayout::None, 1, 3, 2},
    {"llvm.x86.avx512.mask.scatter", 3, 0, 1, 2}};

} // namespace

static unsigned laneCount(const Value *Vector) {
  return cast<FixedVectorType>(Vector->getType())->getNumElements();
}

/// A mask wider than one bit selects by its sign.
static Value *isLaneChosen(IRBuilder<> &Builder, Value *Mask, unsigned Lane) {
  Value *Bits = Builder.CreateBitCast(
      Builder.CreateExtractElement(Mask, Lane),
      Builder.getIntNTy(Mask->getType()->getScalarSizeInBits()));
  return Bits->getType()->isIntegerTy(1) ? Bits : Builder.CreateIsNeg(Bits);
}

static Value *laneAddress(IRBuilder<> &Builder, IntrinsicInst &Call,
                          const LaneLayout &Layout, unsigned Lane,
                          uint64_t LaneSize) {
  Value *Pointer = Call.getArgOperand(Layout.Pointer);
  if (Pointer->getType()->isVectorTy())
    return Builder.CreateExtractElement(Pointer, Lane);
  if (Layout.Indices == LaneLayout::None)
    return Builder.CreatePtrAdd(Pointer, Builder.getInt64(Lane * LaneSize));
  auto Widen = [&](Value *V) {
    return Builder.CreateSExt(V, Builder.getInt64Ty());
  };
  Value *Index =
      Builder.CreateExtractElement(Call.getArgOperand(Layout.Indices), Lane);
  Value *Scale = Call.getArgOperand(Call.arg_size() - 1);
  return Builder.CreatePtrAdd(Pointer,
                              Builder.CreateMul(Widen(Index), Widen(Scale)));
}

PieceList piecesOf(IntrinsicInst &Call) {
  StringRef Name = Call.getCalledFunction()->getName();
  const auto *Layout = find_if(LaneLayouts, [&](const LaneLayout &Each) {
    return Name.starts_with(Each.Prefix);
  });
  if (Layout == std::end(LaneLayouts))
    return {};
  bool IsWrite = Layout->Stored != LaneLayout::None;
  Value *Data = IsWrite ? Call.getArgOperand(Layout->Stored) : &Call;
  Value *Pointer = Call.getArgOperand(Layout->Pointer);
  uint64_t LaneSize =
      Call.getDataLayout().getTypeStoreSize(Data->getType()->getScalarType());
  unsigned Lanes = laneCount(Data);
  IRBuilder<> Builder(&Call);
  if (Layout->Mask == LaneLayout::None)
    return {{Pointer, Builder.getInt64(Lanes * LaneSize), IsWrite}};

  Value *Mask = Call.getArgOperand(Layout->Mask);
  if (Layout->IsPacked) {
    Value *Chosen = Builder.CreateUnaryIntrinsic(
        Intrinsic::ctpop,
        Builder.CreateBitCast(Mask, Builder.getIntNTy(Lanes)));
    Chosen = Builder.CreateZExtOrTrunc(Chosen, Builder.getInt64Ty());
    return {{Pointer, Builder.CreateMul(Chosen, Builder.getInt64(LaneSize)),
             IsWrite}};
  }
  if (Layout->Indices != LaneLayout::None)
    Lanes = std::min(Lanes, laneCount(Call.getArgOperand(Layout->Indices)));
  PieceList Pieces;
  for (unsigned Lane = 0; Lane < Lanes; ++Lane) {
    Value *Condition = isLaneChosen(Builder, Mask, Lane);
    auto *Known = dyn_cast<Constant>(Condition);
    if (!Known || Known->isOneValue())
      Pieces.push_back({laneAddress(Builder, Call, *Layout, Lane, LaneSize),
                        Builder.getInt64(LaneSize), IsWrite,
                        Known ? nullptr : Condition});
  }
  return Pieces;
}

static SmallBitVector usedLanes(const Value &Vector) {
  int Lanes = laneCount(&Vector);
  SmallBitVector Used(Lanes);
  for (const Use &U : Vector.uses()) {
    if (const auto *Shuffle = dyn_cast<ShuffleVectorInst>(U.getUser())) {
      int First = U.getOperandNo() * Lanes;
      for (int Lane : Shuffle->getShuffleMask())
        if (Lane >= First && Lane < First + Lanes)
          Used.set(Lane - First);
      continue;
    }
    const auto *Extract = dyn_cast<ExtractElementInst>(U.getUser());
    const auto *Lane =
        Extract ? dyn_cast<ConstantInt>(Extract->getIndexOperand()) : nullptr;
    if (!Lane || Lane->uge(Lanes))
      return Used.set();
    Used.set(Lane->getZExtValue());
  }
  return Used;
}

std::optional<PieceList> usedPiecesOf(LoadInst &Load) {
  if (!Load.getType()->isVectorTy() || Load.isVolatile())
    return std::nullopt;
  uint64_t LaneBits =
      Load.getDataLayout().getTypeSizeInBits(Load.getType()->getScalarType());
  SmallBitVector Used = usedLanes(Load);
  if (Used.all() || Used.none() || LaneBits % 8 != 0)
    return std::nullopt;
  IRBuilder<> Builder(&Load);
  PieceList Pieces;
  for (unsigned Lane : Used.set_bits())
    Pieces.push_back(
        {Builder.CreatePtrAdd(Load.getPointerOperand(),
                              Builder.getInt64(Lane * LaneBits / 8)),
         Builder.getInt64(LaneBits / 8), false});
  return Pieces;
}

bool isSpeculatedForSelect(const LoadInst &Load) {
  if (!compat::SpeculatesSelectedLoads || !Load.isSimple() || !Load.hasOneUse())
    return false;
  const auto *Select = dyn_cast<SelectInst>(Load.user_back());
  if (!Select || Select->getCondition() == &Load ||
      Select->getCondition()->getType()->isVectorTy() ||
      Select->getParent() != Load.getParent() ||
      Load.getDataLayout().getTypeStoreSize(Load.getType()) > 16)
    return false;
  // The loads that the optimizer makes have the location of the select.
  return Load.getDebugLoc() == Select->getDebugLoc() &&
         none_of(make_range(Load.getIterator(), Select->getIterator()),
                 std::mem_fn(&Instruction::mayHaveSideEffects));
}

PieceList selectedPiecesOf(SelectInst &Select) {
  IRBuilder<> Builder(&Select);
  PieceList Pieces;
  for (Value *Arm : {Select.getTrueValue(), Select.getFalseValue()}) {
    auto *Load = dyn_cast<LoadInst>(Arm);
    if (!Load || !isSpeculatedForSelect(*Load))
      continue;
    Value *Condition = Select.getCondition();
    Pieces.push_back(
        {Load->getPointerOperand(),
         Builder.getInt64(
             Select.getDataLayout().getTypeStoreSize(Arm->getType())),
         false,
         Arm == Select.getTrueValue() ? Condition
                                      : Builder.CreateNot(Condition)});
  }
  return Pieces;
}

} // namespace racewindow

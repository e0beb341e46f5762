// The records that pass from choosing to rewriting.
#ifndef RACEWINDOW_PASS_CHOOSE_PLAN_H
#define RACEWINDOW_PASS_CHOOSE_PLAN_H

#include "llvm/IR/Instructions.h"
#include "llvm/IR/IntrinsicInst.h"

#include <vector>

namespace llvm {
class SCEV;
} // namespace llvm

namespace racewindow {

/// A plain read or write of at most abi::MaxSiteSpan bytes.
struct Access {
  llvm::Instruction *At; ///< It is checked just before this.
  llvm::DebugLoc Location;
  llvm::Value *Pointer;
  int64_t Size;
  bool IsWrite;
  bool IsMerged = false; ///< It also stands for accesses that have no check.

  /// Pointer is Origin + Offset. Null for an access that must stay as it is.
  const llvm::SCEV *Origin = nullptr;
  int64_t Offset = 0;

  int64_t end() const { return Offset + Size; }

  /// Whether whatever races with \p Other also races with this.
  bool covers(const Access &Other) const {
    return Origin && Origin == Other.Origin && Offset <= Other.Offset &&
           Other.end() <= end() && (IsWrite || !Other.IsWrite);
  }
};

/// Accesses with one origin, in program order, checked before the first.
struct Site {
  llvm::SmallVector<Access, 2> Members;
  int64_t Begin; ///< The lowest and highest offsets from the origin.
  int64_t End;
};

/// Bytes that a hook checks.
struct Range {
  llvm::Instruction *At;
  llvm::DebugLoc Location;
  llvm::Value *Address;
  llvm::Value *Size;
  bool IsWrite;
  bool IsLoop = false;
};

struct Plan {
  std::vector<Site> Sites;
  std::vector<Range> Ranges;
  std::vector<llvm::StoreInst *> VptrStores;

  /// To be replaced by the hooks that check and then do the work.
  std::vector<llvm::MemIntrinsic *> Transfers;
};

/// Copies and fills of a constant size up to this are expanded in place.
constexpr uint64_t MaxInlineTransfer = 256;

inline bool isExpandedInPlace(const llvm::MemIntrinsic &Transfer) {
  auto *Length = llvm::dyn_cast<llvm::ConstantInt>(Transfer.getLength());
  return Length && Length->getZExtValue() <= MaxInlineTransfer;
}

} // namespace racewindow

#endif

// Takes apart instructions that touch only some of the bytes that they span, or
// touch them only sometimes. These functions may add address computations.
#ifndef RACEWINDOW_PASS_CHOOSE_PIECES_H
#define RACEWINDOW_PASS_CHOOSE_PIECES_H

#include "llvm/IR/IntrinsicInst.h"

#include <optional>

namespace racewindow {

struct Piece {
  llvm::Value *Address;
  llvm::Value *Size;
  bool IsWrite;
  llvm::Value *Condition = nullptr; ///< Null if it always happens.
};

using PieceList = llvm::SmallVector<Piece, 4>;

/// The lanes of a masked access, gather or scatter. Empty for other intrinsics.
PieceList piecesOf(llvm::IntrinsicInst &Call);

/// If some lanes of a vector load go unused, the others. A vectorizer may have
/// loaded the gaps between the program's elements.
std::optional<PieceList> usedPiecesOf(llvm::LoadInst &Load);

/// Whether the optimizer may have made \p Load out of a load through a selected
/// pointer. It is then checked at the select, and only if it is chosen.
bool isSpeculatedForSelect(const llvm::LoadInst &Load);
PieceList selectedPiecesOf(llvm::SelectInst &Select);

} // namespace racewindow

#endif

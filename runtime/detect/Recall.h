#ifndef RACEWINDOW_DETECT_RECALL_H
#define RACEWINDOW_DETECT_RECALL_H

#include "detect/Page.h"

namespace racewindow {

/// Turns the logged accesses that \p Summary stands for and that are later than
/// \p Known into records, and lowers the summary to the rest. It covers the
/// \p Bytes of each block that lie within \p Range. Moves records.
void recall(const LockedPage &P, Record &Summary, Time Known, Extent Range,
            Mask Bytes);

/// Recalls in full one summary of these bytes that \p IsNeeded, beyond the time
/// that \p Known has for its thread. Returns false if there is none.
template <typename Predicate>
RW_INLINE bool recallOne(const LockedPage &P, Extent Bytes,
                         const VectorClock &Known, Predicate IsNeeded) {
  const auto Matches = [&](const Record &Old) {
    return Old.isSummary() && !Known.covers(Old.When) && IsNeeded(Old.kind());
  };
  for (Span &Old : P->Spans) {
    if (Old.Bytes.overlaps(Bytes) && Matches(Old.Of)) {
      recall(P, Old.Of, Known[Old.Of.When.slot()], Old.Bytes, ~Mask{0});
      return true;
    }
  }
  for (Mask Rest = P->BusyBlocks & Bytes.blocks(); Rest; Rest &= Rest - 1) {
    const unsigned Block = std::countr_zero(Rest);
    for (Cell &Old : P->Blocks[Block]) {
      if (Matches(Old.Of) && (Old.Bytes & Bytes.bytesIn(Block))) {
        recall(P, Old.Of, Known[Old.Of.When.slot()],
               Extent::ofRun(Block, ~Mask{0}), Old.Bytes);
        return true;
      }
    }
  }
  return false;
}

} // namespace racewindow

#endif

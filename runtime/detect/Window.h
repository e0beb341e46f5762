// Stores the records of a page: its blocks' windows of cells, and its spans.
// Spans hold long accesses, and the first few short ones, so that a page that
// soon earns a gate never needs cells.
#ifndef RACEWINDOW_DETECT_WINDOW_H
#define RACEWINDOW_DETECT_WINDOW_H

#include "detect/Page.h"
#include "detect/Thread.h"

namespace racewindow {

/// Accesses of this many bytes are kept as spans.
constexpr unsigned LongAccess = 192;

void remember(const LockedPage &P, Extent Bytes, const Record &New);

/// For a record that is not compared with the others: a recalled access, or the
/// latest summary of a sharer. Erases those that it is known to stand in for.
void rememberInstead(const LockedPage &P, Extent Bytes, const Record &New);

/// Erases the summaries that have been recalled in full.
void eraseEmptySummaries(const LockedPage &P);

/// Frees the window if the block has no cells.
void closeWindowIfIdle(const LockedPage &P, unsigned Block);

/// Takes \p Bytes out of the span at \p Index, which may remove it or split it.
/// Spans before \p Index stay where they are.
void trimSpan(const LockedPage &P, size_t Index, Extent Bytes);

/// Drops every record of these bytes, and returns the latest time among them.
Time eraseRecords(const Thread &T, const LockedPage &P, Extent Bytes);

/// Calls `Visit(Mask, const Record &)` for each record of a block.
template <typename Visitor>
RW_INLINE void forEachRecord(const LockedPage &P, unsigned Block,
                             Visitor Visit) {
  for (const Span &Each : P->Spans)
    if (const Mask Bytes = Each.Bytes.bytesIn(Block))
      Visit(Bytes, Each.Of);
  if (P->Blocks)
    for (const Cell &Each : P->Blocks[Block])
      Visit(Each.Bytes, Each.Of);
}

/// The bytes of a block that were written or allocated after \p Old. A record
/// that was checked in its day happens before those, and says nothing more.
Mask bytesWrittenAfter(const LockedPage &P, unsigned Block, const Record &Old);

} // namespace racewindow

#endif

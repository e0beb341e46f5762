#ifndef RACEWINDOW_DETECT_RECALL_H
#define RACEWINDOW_DETECT_RECALL_H

#include "detect/Page.h"
#include "detect/Thread.h"

namespace racewindow {

/// Turns the logged accesses that \p Summary stands for, as far as \p T is not
/// ordered after them, into records, and lowers the summary to the rest. It
/// covers the \p Bytes of each block that lie within \p Range. Moves records.
void recall(const Thread &T, const LockedPage &P, Record &Summary, Extent Range,
            Mask Bytes);

} // namespace racewindow

#endif

#ifndef RACEWINDOW_DETECT_COMPARE_H
#define RACEWINDOW_DETECT_COMPARE_H

#include "detect/Page.h"
#include "detect/Thread.h"

namespace racewindow {

/// The race check itself. Compares an access of \p T with the page's records of
/// the same bytes, adds the races to the thread's pending ones, and records it
/// in place of those that it stands in for. No gate or granule may conflict.
/// Returns whether it repeats an earlier access of its kind.
bool compareAndRecord(Thread &T, const LockedPage &P, Extent Bytes,
                      const Record &New);

} // namespace racewindow

#endif

// Turns the races that a check found into findings.
#ifndef RACEWINDOW_DETECT_RACES_H
#define RACEWINDOW_DETECT_RACES_H

#include "detect/Record.h"
#include "detect/Thread.h"

namespace racewindow {

/// Reports the pending races of \p T with its access \p Current. No page may be
/// locked.
void reportRaces(Thread &T, const Record &Current, const AccessInfo &Access);

/// Ends markBenign for the ranges that start in these bytes.
void unmarkBenign(Address At, size_t Size);

} // namespace racewindow

#endif

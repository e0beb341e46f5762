// The scheduler's view of plain accesses.
#ifndef RACEWINDOW_SCHEDULE_ACCESSES_H
#define RACEWINDOW_SCHEDULE_ACCESSES_H

#include "support/Base.h"

namespace racewindow {

/// At start-up, and as the search begins.
void observeAccesses();
void startWatchingAccesses();

/// These bytes are about to be freed or unmapped.
void noteMemoryGone(Address At, size_t Size);

} // namespace racewindow

#endif

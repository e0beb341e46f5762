#ifndef RACEWINDOW_INTERCEPT_SYNC_ONCE_H
#define RACEWINDOW_INTERCEPT_SYNC_ONCE_H

namespace racewindow {

/// In the child of a fork: initializations that were under way start afresh
/// when they are next needed, since their threads are gone.
void abandonInitializations();

} // namespace racewindow

#endif

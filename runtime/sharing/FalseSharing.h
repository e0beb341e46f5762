#ifndef RACEWINDOW_SHARING_FALSESHARING_H
#define RACEWINDOW_SHARING_FALSESHARING_H

namespace racewindow {

/// With false_sharing=1, watches every access and reports the contested blocks
/// at exit, the worst first. Called at start-up, after the scheduler has had
/// its chance to take the atomic operations.
void startFalseSharing();

} // namespace racewindow

#endif

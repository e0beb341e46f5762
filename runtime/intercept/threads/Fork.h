#ifndef RACEWINDOW_INTERCEPT_THREADS_FORK_H
#define RACEWINDOW_INTERCEPT_THREADS_FORK_H

namespace racewindow {

/// These bracket a copy of the process, outside any scope. Between them, the
/// calling thread passes through and no other is inside the runtime.
void beforeFork();
void afterForkInParent();
void afterForkInChild();

} // namespace racewindow

#endif

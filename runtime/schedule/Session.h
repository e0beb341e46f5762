// The runtime's end of the channel to `racewindow explore`, and the life of one
// run. Everything here is called inside a RuntimeScope.
#ifndef RACEWINDOW_SCHEDULE_SESSION_H
#define RACEWINDOW_SCHEDULE_SESSION_H

#include "schedule/Channel.h"

namespace racewindow {

[[gnu::visibility("hidden")]] extern SharedChannel *AttachedChannel;
[[gnu::visibility("hidden")]] extern bool IsSearching;

inline bool isAttached() { return AttachedChannel != nullptr; }
inline SharedChannel &session() { return *AttachedChannel; }
inline const Plan &plan() { return AttachedChannel->Planned; }

/// Attaches to the channel if the environment names one. Called at start-up,
/// before adoptMainTask.
void startScheduler();

/// In the child of the program's own fork, which runs live.
void stopScheduler();

/// Called before the first decision. Until then the program is on its own and
/// every run is the same, so only the plan's Model may be read. This may return
/// many times, each in a new process.
void beginSearch();

/// Ends the process.
[[noreturn]] void endRun(RunEnd How);

} // namespace racewindow

#endif

#ifndef RACEWINDOW_SCHEDULE_FORKSERVER_H
#define RACEWINDOW_SCHEDULE_FORKSERVER_H

#include <sched.h>

namespace racewindow {

/// At start-up. \p ToTool is the channel's socket.
void prepareForkServer(int ToTool);

/// Turns the process into a server that returns from here once for each run, in
/// a new process. Returns at once if such copies would not be independent.
void serveForks();

/// Keeps the process on one processor, where handing over between threads is
/// several times faster.
void pinToProcessor();

/// The processors that the program had before that, or null.
const cpu_set_t *unpinnedProcessors();

} // namespace racewindow

#endif

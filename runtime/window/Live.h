// Runs the plain window rule (rule=window) and records traces (trace=FILE).
// Callers are inside a RuntimeScope.
#ifndef RACEWINDOW_WINDOW_LIVE_H
#define RACEWINDOW_WINDOW_LIVE_H

namespace racewindow {

/// At start-up, after startReporting. Does nothing unless the options ask.
void startWindow();

/// In a new child process, which gets a trace file of its own.
void resetWindowAfterFork();

/// Tidies the trace file before an exit or exec. Accesses may still follow.
void flushWindow();

} // namespace racewindow

#endif

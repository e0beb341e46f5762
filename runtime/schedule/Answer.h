// Answers each decision from the script or the strategy, and records it.
#ifndef RACEWINDOW_SCHEDULE_ANSWER_H
#define RACEWINDOW_SCHEDULE_ANSWER_H

#include "schedule/Task.h"

namespace racewindow {

void startAnswering();

/// Ends the run at the step limit, if it diverges, or once a cycle is proven.
Option answer(std::span<const Option> Options, Choice Default);

/// The thread that an exact script runs next, or null.
const Task *scriptedTask();

/// Whether the run has got just as far as a replay's schedule, in the same way.
bool matchesScript();

/// How many decisions have been made.
uint32_t decisionCount();

} // namespace racewindow

#endif

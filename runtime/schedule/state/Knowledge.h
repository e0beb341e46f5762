// Whether a later access races depends on who knows of the earlier ones. Clocks
// grow for ever, but that knowledge is finite, and so can be part of a state.
#ifndef RACEWINDOW_SCHEDULE_STATE_KNOWLEDGE_H
#define RACEWINDOW_SCHEDULE_STATE_KNOWLEDGE_H

#include "detect/Observer.h"
#include "schedule/Task.h"
#include "support/CallableRef.h"

namespace racewindow {

/// Takes a clock, after a name for it that is the same in every run.
using ClockVisitor = CallableRef<uint64_t, const VectorClock &>;

/// Every clock from which a thread may yet learn.
void forEachClock(ClockVisitor Visit);

/// What a live thread knows, or for one that has not started, will know.
const VectorClock &clockOf(const Task &Each);

void noteSyncObject(Address At);
void noteSharedAccess(const Thread &T, const ObservedAccess &Access);
void rememberLastClock(const Task &Ended, const Thread &T);

uint64_t hashOfKnowledge();

} // namespace racewindow

#endif

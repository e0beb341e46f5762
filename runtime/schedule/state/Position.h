// A thread's private state at a scheduling point: the registers and the stack
// of the program, without the runtime's own frames.
//
// The runtime's counters never repeat, so what it leaves in dead registers and
// dead stack slots would keep states from repeating. While states are hashed,
// calls into the runtime therefore return through a stub that wipes both.
#ifndef RACEWINDOW_SCHEDULE_STATE_POSITION_H
#define RACEWINDOW_SCHEDULE_STATE_POSITION_H

#include "schedule/Task.h"

namespace racewindow {

struct alignas(16) VectorArea {
  uint64_t Words[64];
};

/// Where each access saves the vector registers, or null.
[[gnu::visibility("hidden")]] extern VectorArea *ProgramVectors;

void startCapturingPositions();
void stopCapturingPositions();

/// The calling thread has reached a scheduling point.
void capturePosition(Task &Self);

/// It is about to take \p Taken.
void resumeFromPosition(Task &Self, const Step &Taken, bool IsReady);

uint64_t hashOfPosition(const Task &Parked);

} // namespace racewindow

#endif

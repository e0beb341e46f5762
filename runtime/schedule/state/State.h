// The hash of the program's state: the memory that it has written, and each
// thread's registers, stack and next step. A difference that does not matter
// only costs time; one that matters must never be left out. Everything here is
// called inside a RuntimeScope, and does nothing unless states are hashed.
#ifndef RACEWINDOW_SCHEDULE_STATE_STATE_H
#define RACEWINDOW_SCHEDULE_STATE_STATE_H

#include "detect/Observer.h"
#include "schedule/Task.h"

namespace racewindow {

[[gnu::visibility("hidden")]] extern bool IsHashingStates;

void startStateHashing();
void stopStateHashing();

/// Called at each decision, with its answer. Returns 0 unless \p IsWanted.
uint64_t stateAt(Choice Taken, bool IsWanted);

void noteAccessForState(const Thread &T, const ObservedAccess &Access);

/// A synchronization or atomic object that is about to change.
void noteObjectForState(Address At, size_t Size);

/// By realloc. Called outside a scope.
void noteMemoryCopied(Address To, size_t Size);

void forgetForState(Address At, size_t Size);
void noteTaskEnd(const Task &Ended, const Thread &T);

/// The running thread does something whose effect the hash cannot see. The
/// state will equal only those that were reached by the same such deeds.
void noteHiddenEffect(uint64_t What);

} // namespace racewindow

#endif

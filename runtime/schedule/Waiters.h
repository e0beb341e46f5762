// Threads that wait on an object until another wakes them: the one model behind
// conditions, futexes and barriers.
#ifndef RACEWINDOW_SCHEDULE_WAITERS_H
#define RACEWINDOW_SCHEDULE_WAITERS_H

#include "schedule/Scheduler.h"

namespace racewindow {

constexpr uint32_t AllBits = UINT32_MAX;

/// From here on a wake-up counts, though the thread may take other steps before
/// it calls awaitWakeUp.
void joinWaiters(Address Object, uint32_t Bits = AllBits);
void leaveWaiters();

/// Fills in the condition of \p Given. The thread stays a waiter if the result
/// is Disturbed.
WaitResult awaitWakeUp(const Wait &Given);

uint32_t countWaiters(Address Object, uint32_t Bits = AllBits);

/// Takes up to \p Most waiters, of the search's choice, and wakes them or makes
/// them wait on \p MoveTo. Says how many.
uint32_t wakeWaiters(Address Object, uint32_t Most, uint32_t Bits = AllBits,
                     Address MoveTo = 0);

} // namespace racewindow

#endif

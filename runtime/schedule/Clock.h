// Virtual time. It passes when a timeout fires, a little at each reading, and
// in small jumps while threads keep busy. A sleep costs nothing.
#ifndef RACEWINDOW_SCHEDULE_CLOCK_H
#define RACEWINDOW_SCHEDULE_CLOCK_H

#include "schedule/Scheduler.h"

#include <ctime>
#include <optional>
#include <sys/time.h>

namespace racewindow {

constexpr VirtualTime Microsecond = 1000;
constexpr VirtualTime Millisecond = 1000 * Microsecond;
constexpr VirtualTime Second = 1000 * Millisecond;

VirtualTime currentTime();
void advanceClockTo(VirtualTime Later);

/// The program asks for the time.
timespec readClock(clockid_t Clock);
bool hasReadClock();

/// The calling thread's wait on a condition has timed out, which its next
/// reading must confirm even if the clock is frozen.
void promiseReading(VirtualTime AtLeast);

/// These are empty for an invalid time, and Never for one that is years away.
std::optional<VirtualTime> deadlineAt(clockid_t Clock, const timespec &Time);
std::optional<VirtualTime> deadlineAfter(const timespec &Span);

constexpr timespec toTimespec(VirtualTime Span) {
  return {static_cast<time_t>(Span / Second), static_cast<long>(Span % Second)};
}

constexpr timeval toTimeval(const timespec &Time) {
  return {Time.tv_sec, Time.tv_nsec / 1000};
}

/// Of a sleep or wait that ends early.
inline timespec timeLeftUntil(VirtualTime Due) {
  return toTimespec(Due - std::min(Due, currentTime()));
}

} // namespace racewindow

#endif

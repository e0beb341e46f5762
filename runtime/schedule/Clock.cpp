#include "schedule/Clock.h"

#include "schedule/Session.h"

namespace racewindow {
namespace {

VirtualTime Now;
uint64_t Readings;
RW_THREAD_LOCAL VirtualTime Promised;

/// A wait this long is a way to say "for ever".
constexpr time_t SecondsToNever = time_t{365} * 24 * 3600;

bool isFrozen() { return IsSearching && plan().FreezesClock; }

// Fixed, so that a program that seeds from the time does the same in every run.
time_t originOf(clockid_t Clock) {
  constexpr time_t StartOf2030 = 1'893'456'000;
  constexpr time_t Uptime = 1'000'000;
  switch (Clock) {
  case CLOCK_REALTIME:
  case CLOCK_REALTIME_COARSE:
  case CLOCK_REALTIME_ALARM:
  case CLOCK_TAI:
    return StartOf2030;
  case CLOCK_PROCESS_CPUTIME_ID:
  case CLOCK_THREAD_CPUTIME_ID:
    return 0;
  default:
    return Uptime;
  }
}

bool isValid(const timespec &Time) {
  return static_cast<VirtualTime>(Time.tv_nsec) < Second;
}

} // namespace

VirtualTime currentTime() { return Now; }

void advanceClockTo(VirtualTime Later) {
  if (!isFrozen())
    Now = std::max(Now, Later);
}

// Readings move the clock ever faster, so that a loop that polls it soon ends.
timespec readClock(clockid_t Clock) {
  constexpr uint64_t ReadingsPerDoubling = 64;
  constexpr uint64_t MostDoublings = 10;
  advanceClockTo(Now + (Microsecond << std::min(
                            Readings++ / ReadingsPerDoubling, MostDoublings)));
  timespec Time = toTimespec(std::max(Now, std::exchange(Promised, 0)));
  Time.tv_sec += originOf(Clock);
  return Time;
}

bool hasReadClock() { return Readings != 0; }

void promiseReading(VirtualTime AtLeast) { Promised = AtLeast; }

std::optional<VirtualTime> deadlineAt(clockid_t Clock, const timespec &Time) {
  if (!isValid(Time))
    return std::nullopt;
  if (Time.tv_sec < originOf(Clock))
    return 0;
  const time_t Seconds = Time.tv_sec - originOf(Clock);
  if (Seconds - toTimespec(Now).tv_sec > SecondsToNever)
    return Never;
  return (Seconds * Second) + Time.tv_nsec;
}

std::optional<VirtualTime> deadlineAfter(const timespec &Span) {
  if (!isValid(Span) || Span.tv_sec < 0)
    return std::nullopt;
  if (Span.tv_sec > SecondsToNever)
    return Never;
  return Now + (Span.tv_sec * Second) + Span.tv_nsec;
}

} // namespace racewindow

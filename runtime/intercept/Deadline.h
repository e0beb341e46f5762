#ifndef RACEWINDOW_INTERCEPT_DEADLINE_H
#define RACEWINDOW_INTERCEPT_DEADLINE_H

#include <cstdint>
#include <ctime>

namespace racewindow {

/// When a wait gives up. It stands for the plain, try, timed and clock variants
/// of a call.
struct Deadline {
  enum class Type : uint8_t {
    Never,
    Now,

    /// At Time on the object's own clock, which is CLOCK_REALTIME for all but a
    /// condition that was given another.
    Timed,

    /// At Time on Clock.
    OnClock,
  };

  Type Is = Type::Never;
  clockid_t Clock = CLOCK_REALTIME;

  /// As the program passed it, so not yet validated.
  const timespec *Time = nullptr;

  static constexpr Deadline never() { return {}; }
  static constexpr Deadline now() { return {Type::Now}; }
  static constexpr Deadline at(const timespec *Time) {
    return {Type::Timed, CLOCK_REALTIME, Time};
  }
  static constexpr Deadline at(clockid_t Clock, const timespec *Time) {
    return {Type::OnClock, Clock, Time};
  }
};

} // namespace racewindow

#endif

#ifndef RACEWINDOW_TOOLS_EXPLORE_WATCHDOG_H
#define RACEWINDOW_TOOLS_EXPLORE_WATCHDOG_H

#include "explore/Worker.h"

#include <chrono>

namespace racewindow::tool {

using Clock = std::chrono::steady_clock;

/// Notices a run that is stuck where the scheduler cannot see it.
class Watchdog {
public:
  /// Called a few times a second while the worker is busy. With \p IsLastChance
  /// it shows less patience, so that a short time limit still names the cause.
  llvm::Error check(const Worker &Watched, bool IsLastChance);

  /// A new run starts.
  void reset() { LastChange.reset(); }

private:
  std::optional<Clock::time_point> LastChange;
  uint64_t Heartbeat = 0;
};

} // namespace racewindow::tool

#endif

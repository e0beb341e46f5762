#ifndef RACEWINDOW_TOOLS_EXPLORE_EXPLORATION_H
#define RACEWINDOW_TOOLS_EXPLORE_EXPLORATION_H

#include "explore/Failure.h"
#include "explore/search/Search.h"

namespace racewindow::tool {

struct Limits {
  uint64_t Schedules = UINT64_MAX;
  Clock::time_point Deadline = Clock::time_point::max();

  /// The search stops here already, provided that one schedule has ended.
  Clock::time_point FairShare = Clock::time_point::max();
  unsigned Jobs = 1;
  bool MayFork = true;
  bool Shrinks = true;
};

struct Verdict {
  uint64_t Schedules = 0;
  bool IsVerified = false;

  /// Simplified, and known to fail in a process of its own.
  std::optional<Failure> Found;
  uint64_t FailedAt = 0;

  /// What the user should know to read the verdict rightly.
  std::vector<std::string> Notes;
};

/// Searches one program, or one test of it, up to the first failure.
llvm::Expected<Verdict> explore(const Target &Program, const Settings &Chosen,
                                Limits Bounds);

} // namespace racewindow::tool

#endif

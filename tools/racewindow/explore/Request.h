// The command line of `racewindow explore`.
#ifndef RACEWINDOW_TOOLS_EXPLORE_REQUEST_H
#define RACEWINDOW_TOOLS_EXPLORE_REQUEST_H

#include "Command.h"
#include "explore/Exploration.h"

namespace racewindow::tool {

struct Request {
  Target Program;
  Settings Chosen;

  /// Without their times, which count from the start of the search.
  Limits Bounds;

  /// For all tests together. Empty if only schedules are counted.
  std::optional<Clock::duration> Time;
  bool IsTimeDefault = false;

  std::string OutPath;

  static llvm::Expected<Request> parse(const Invocation &Call);
};

} // namespace racewindow::tool

#endif

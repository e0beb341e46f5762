// Apart from the other wording, because the racewindow tool uses it too.
#ifndef RACEWINDOW_REPORT_KINDNAME_H
#define RACEWINDOW_REPORT_KINDNAME_H

#include "report/Finding.h"

#include <string_view>

namespace racewindow {

constexpr std::string_view nameOf(FindingKind Kind) {
  constexpr std::string_view Names[] = {
      "data race",          "use after free",
      "deadlock",           "lock-order inversion",
      "mutex misuse",       "false sharing",
      "assertion failure",  "crash",
      "livelock",           "mutual exclusion violation",
      "invariant violation"};
  static_assert(std::size(Names) ==
                static_cast<size_t>(FindingKind::InvariantViolation) + 1);
  return Names[static_cast<size_t>(Kind)];
}

} // namespace racewindow

#endif

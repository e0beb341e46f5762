// The format of ThreadSanitizer's suppression files.
#ifndef RACEWINDOW_REPORT_SUPPRESSIONLIST_H
#define RACEWINDOW_REPORT_SUPPRESSIONLIST_H

#include "support/Text.h"

namespace racewindow {

struct Suppression {
  enum class Type : uint8_t {
    Race,
    RaceTop,
    Mutex,
    Deadlock,
    CalledFromLib,
    FalseSharing,

    // These are read, but name findings that are never made.
    Thread,
    Signal,
  };

  Type Is;

  /// Points into the text that was parsed.
  std::string_view Pattern;
  uint64_t Hits = 0;
};

std::string_view nameOf(Suppression::Type Type);

/// Appends one entry for each "type:pattern" line. On failure, returns false
/// with "LINE: cause" in \p Error.
bool parseSuppressions(std::string_view Lines, Vector<Suppression> &List,
                       Text &Error);

/// Whether \p Pattern occurs in \p Name, which must not be empty. '*' stands
/// for any text, and '^' and '$' tie the pattern to the start and the end.
bool matchesPattern(std::string_view Pattern, std::string_view Name);

} // namespace racewindow

#endif

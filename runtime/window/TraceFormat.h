// The comments that a recorded trace has for `racewindow trace`.
#ifndef RACEWINDOW_WINDOW_TRACEFORMAT_H
#define RACEWINDOW_WINDOW_TRACEFORMAT_H

#include <string_view>

namespace racewindow {

/// The first line starts with this and the version.
constexpr std::string_view TraceSignature = "# RaceWindow trace, version ";
constexpr unsigned TraceVersion = 1;

/// Precedes the first record that stands for several accesses.
constexpr std::string_view TraceMergedMark = "# merged accesses";

/// Follows a subject, such as "this program".
constexpr std::string_view MergedWarning =
    " has accesses that the compiler pass merged, so the window rule's times "
    "and conflicts are approximate; compile with RACEWINDOW_ALL_ACCESSES=1 in "
    "the environment, or with -O0\n";

} // namespace racewindow

#endif

#ifndef RACEWINDOW_SUPPORT_FATAL_H
#define RACEWINDOW_SUPPORT_FATAL_H

#include <initializer_list>
#include <string_view>

namespace racewindow {

/// The exit status for bad input and for a run that cannot be checked.
constexpr int ErrorExitCode = 2;

/// Writes all of \p Text, unless the descriptor fails.
void writeAll(int Descriptor, std::string_view Text);

/// Prints "RaceWindow: error: " and the parts as one line, then ends the
/// process.
[[noreturn]] void fatal(std::initializer_list<std::string_view> Parts);

} // namespace racewindow

#endif

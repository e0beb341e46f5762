#ifndef RACEWINDOW_OPTIONS_PARSER_H
#define RACEWINDOW_OPTIONS_PARSER_H

#include "options/Options.h"
#include "support/Text.h"

namespace racewindow {

enum class UnknownKeys : uint8_t { Ignore, Reject };

/// Applies key=value pairs, which blanks, commas or colons separate. A value
/// may be quoted. On failure, returns false with the cause in \p Error.
bool parseOptions(std::string_view Pairs, UnknownKeys Policy, Options &Into,
                  Text &Error);

/// Each key with its value in \p Current and its help.
void listOptions(const Options &Current, Text &Out);

} // namespace racewindow

#endif

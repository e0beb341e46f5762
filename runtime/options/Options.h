#ifndef RACEWINDOW_OPTIONS_OPTIONS_H
#define RACEWINDOW_OPTIONS_OPTIONS_H

#include <cstdint>
#include <optional>
#include <string_view>

namespace racewindow {

enum class RuleKind : uint8_t { Race, Window };
enum class LockOrderKind : uint8_t { Possible, Strict };
enum class ColorKind : uint8_t { Auto, Always, Never };

struct Options {
  /// Null unless set, and never empty.
  using Path = const char *;

  /// Empty unless set: the default lives in detect/Tuning.h.
  template <typename T> using Override = std::optional<T>;

#define RW_OPTION(Type, Field, Key, Default, Help) Type Field = Default;
#include "options/Options.def"
};

[[gnu::visibility("hidden")]] extern Options LoadedOptions;

/// The defaults until loadOptions has run, and constant afterwards.
inline const Options &options() { return LoadedOptions; }

/// Reads __tsan_default_options(), TSAN_OPTIONS and RACEWINDOW_OPTIONS, in that
/// order, and ends the process if one is wrong. Needs nothing of libc to be set
/// up, but __tsan_default_options may be instrumented code.
void loadOptions(char **Environment);

/// A variable's value as it was when the options were loaded, or null.
const char *initialVariable(std::string_view Name);

} // namespace racewindow

#endif

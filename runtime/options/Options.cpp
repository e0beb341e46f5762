#include "options/Options.h"

#include "options/Parser.h"
#include "support/Fatal.h"

#include <unistd.h>

RW_EXPORT [[gnu::weak]] const char *__tsan_default_options();

// An executable that was linked without the runtime does not export the
// function, so its launcher stores it here.
extern "C" {
[[gnu::visibility("default")]] auto *__racewindow_default_options =
    __tsan_default_options;
}

namespace racewindow {

constinit Options LoadedOptions;

namespace {

// A copy, because unsetenv edits the array in place.
constinit Immortal<Vector<const char *>> InitialEnvironment;

void applyFrom(std::string_view Source, const char *Pairs, UnknownKeys Policy) {
  Text Error;
  if (Pairs && !parseOptions(Pairs, Policy, LoadedOptions, Error))
    fatal({Source, ": ", Error.view()});
}

} // namespace

const char *initialVariable(std::string_view Name) {
  for (std::string_view Entry : *InitialEnvironment)
    if (consume(Entry, Name) && consume(Entry, "="))
      return Entry.begin();
  return nullptr;
}

void loadOptions(char **Environment) {
  for (; Environment && *Environment; ++Environment)
    InitialEnvironment->push(*Environment);

  if (__racewindow_default_options)
    applyFrom("__tsan_default_options", __racewindow_default_options(),
              UnknownKeys::Ignore);
  applyFrom("TSAN_OPTIONS", initialVariable("TSAN_OPTIONS"),
            UnknownKeys::Ignore);
  applyFrom("RACEWINDOW_OPTIONS", initialVariable("RACEWINDOW_OPTIONS"),
            UnknownKeys::Reject);

  if (options().Help) {
    Text List;
    listOptions(options(), List << "RaceWindow options and their values:\n");
    writeAll(STDERR_FILENO, List.view());
  }
}

} // namespace racewindow

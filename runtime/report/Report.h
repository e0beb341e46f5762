// Decides what becomes of a finding. Everything here is thread-safe, preserves
// errno, needs little stack, and calls neither malloc nor stdio. Callers are
// inside a RuntimeScope, so that no fork or signal handler interrupts them.
#ifndef RACEWINDOW_REPORT_REPORT_H
#define RACEWINDOW_REPORT_REPORT_H

#include "report/Finding.h"

#include <string_view>

namespace racewindow {

/// Loads the suppressions and checks the paths among the options, after
/// loadOptions. __tsan_default_suppressions may be instrumented code.
void startReporting();

/// Prints \p Found unless it is turned off, is suppressed or repeats an earlier
/// finding. Ends the process if the options or the kind say so.
///
/// Returns true if the innermost program counters settle the matter, and false
/// if the same ones under other callers could still make a new report.
bool report(const Finding &Found);

/// The global around \p At, if a suppression hides every race on it.
std::span<const char> suppressedGlobalAt(Address At);

/// Prints \p Line and a newline as a finding that has no further parts.
void printFinding(std::string_view Line);

/// Prints \p Lines as they are, where reports go.
void printNote(std::string_view Lines);

/// How many findings this process has printed. Takes no lock.
uint64_t findingCount();

/// What the layers above add to reporting. Set at start-up; any may be null.
struct ReportHooks {
  /// Sees each finding, even one that is suppressed or turned off.
  void (*BeforeSuppressions)(const Finding &Found);

  /// Sees each finding that is not suppressed, before the work of printing it.
  /// Returning false drops it. No lock is held.
  bool (*OnFinding)(const Finding &Found);

  /// Follows each printed report, before the process halts. No lock is held.
  void (*AfterReport)(const Finding &Found);

  /// Lists the schedule so far, for the json file.
  void (*ListSteps)(Vector<ScheduleStep> &Steps);

  /// The last chance to report, as the process exits.
  void (*BeforeExit)();

  /// The program's own, for when a finding decides how the process ends.
  void (*BeforeFailure)();
};

[[gnu::visibility("hidden")]] extern ReportHooks Hooks;

/// The status to exit with, given the one that the program chose. Also ends the
/// symbolizer, and aborts if abort_on_error says so.
int exitStatus(int ProgramStatus);

/// In a new child process, which answers only for its own findings.
void resetReportingAfterFork();

/// Ends the symbolizer, which the next program would not know of.
void prepareReportingForExec();

/// Before a dlclose, so that older stacks can still name the library's code.
void rememberModules();

} // namespace racewindow

#endif

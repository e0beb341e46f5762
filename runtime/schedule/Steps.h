// The steps of a run that prints its report, and the table that shows them.
#ifndef RACEWINDOW_SCHEDULE_STEPS_H
#define RACEWINDOW_SCHEDULE_STEPS_H

#include "report/Finding.h"
#include "schedule/Task.h"
#include "support/Text.h"

namespace racewindow {

struct LoggedStep {
  ScheduleStep Is;

  /// What came of it, such as " = 3".
  std::string_view Outcome;
};

/// \p By is about to take the step.
void logStep(const Task &By, const Option &Taken, bool TimesOut);
void stopLoggingSteps();

/// These add to the step that was just taken.
void noteOutcome(std::string_view Words);
void noteValue(std::string_view Words, uint64_t Value, size_t Size);

StackId lastStepOf(const Task &Of);

void listSteps(Vector<ScheduleStep> &Steps);
void printSteps();

/// A column for each thread, and a row for each step that matters.
void formatStepTable(Text &Out, std::span<const LoggedStep> Steps);

} // namespace racewindow

#endif

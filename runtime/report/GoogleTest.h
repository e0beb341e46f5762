// In a program that links GoogleTest, reports name the running test, and a test
// during which a finding is printed fails.
#ifndef RACEWINDOW_REPORT_GOOGLETEST_H
#define RACEWINDOW_REPORT_GOOGLETEST_H

#include "support/Text.h"

namespace racewindow {

/// Runs the program's code, so it is called from a constructor, outside any
/// RuntimeScope.
void listenToGoogleTest();

/// Appends Suite.Name and returns true, if a test is running.
bool describeRunningTest(Text &Out);

} // namespace racewindow

#endif

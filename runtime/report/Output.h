// Where reports go. Files are opened for each write, because programs close
// descriptors that they do not know. Callers hold the ReportLock.
#ifndef RACEWINDOW_REPORT_OUTPUT_H
#define RACEWINDOW_REPORT_OUTPUT_H

#include "support/Text.h"

namespace racewindow {

/// These two need no lock. The second creates the file and its folders, and
/// returns a descriptor or the negated error number.
void makeAbsolute(Text &Out, std::string_view Path);
int openForAppending(Text &Path);

/// Ties relative paths to the current folder, and creates the json file so that
/// a clean run leaves an empty one. Ends the process if it cannot.
void startOutput();

bool wantsColor();
void writeReport(std::string_view Lines);

/// Appends \p Line in one piece, whatever other processes write meanwhile.
void writeJson(std::string_view Line);

} // namespace racewindow

#endif

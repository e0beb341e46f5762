// What a format string makes printf and scanf do with their arguments.
#ifndef RACEWINDOW_INTERCEPT_IO_FORMATS_H
#define RACEWINDOW_INTERCEPT_IO_FORMATS_H

#include "intercept/Call.h"

#include <cstdarg>

namespace racewindow {

/// Claims the format, the strings that it prints and the counts that it stores.
/// Uses up \p List.
void claimPrinted(const Claims &By, const char *Format, va_list List);

/// Claims the format and the first \p Assigned targets. Uses up \p List.
void claimScanned(const Claims &By, const char *Format, va_list List,
                  int Assigned);

} // namespace racewindow

#endif

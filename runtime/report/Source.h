#ifndef RACEWINDOW_REPORT_SOURCE_H
#define RACEWINDOW_REPORT_SOURCE_H

#include "report/Symbolizer.h"

namespace racewindow {

struct Excerpt {
  uint32_t FirstLine = 0;

  /// Without their line ends, and cut short if very long.
  Vector<std::string_view> Lines;
};

/// The line at \p Place and up to \p Context lines on each side, or no lines if
/// the file cannot be read. Runs inside exclusively().
Excerpt readSource(const SourceLocation &Place, uint32_t Context);

} // namespace racewindow

#endif

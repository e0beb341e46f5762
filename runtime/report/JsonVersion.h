#ifndef RACEWINDOW_REPORT_JSONVERSION_H
#define RACEWINDOW_REPORT_JSONVERSION_H

namespace racewindow {

/// Raised when a field of the json file goes away or changes its meaning.
constexpr unsigned FindingsVersion = 1;

} // namespace racewindow

#endif

#ifndef RACEWINDOW_REPORT_CALLEE_H
#define RACEWINDOW_REPORT_CALLEE_H

#include "support/Base.h"

#include <string_view>

namespace racewindow {

/// The library function whose call ends at \p At, or nothing. Interceptors
/// record only their caller, so this reads the call instruction and the
/// relocation behind it. Runs inside exclusively().
std::string_view libraryCalleeAt(Pc At);

} // namespace racewindow

#endif

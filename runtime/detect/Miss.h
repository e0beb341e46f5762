#ifndef RACEWINDOW_DETECT_MISS_H
#define RACEWINDOW_DETECT_MISS_H

#include "abi/Abi.h"
#include "support/Base.h"

/// Checks a site that has been logged and whose gate is closed. It adds nothing
/// to the log, for the caller may hold the position in a register.
extern "C" void racewindowHandleMiss(racewindow::Address At,
                                     racewindow::abi::Site &Site);

#endif

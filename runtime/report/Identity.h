// When two findings are the same one, and what it is called.
#ifndef RACEWINDOW_REPORT_IDENTITY_H
#define RACEWINDOW_REPORT_IDENTITY_H

#include "report/Finding.h"
#include "report/Symbols.h"

namespace racewindow {

uint64_t hashText(std::string_view Bytes);

/// Equal for findings with the very same stacks. Looks up no symbol.
uint64_t stackKey(const Finding &Found);

/// Equal for findings at the same source locations, in any order.
uint64_t sourceKey(const Finding &Found);

/// Whether the innermost program counters alone decide the sourceKey.
bool isSettledByInnermostPcs(const Finding &Found);

/// The frame for the SUMMARY line: the same whichever thread ran first.
const Frame &titleFrame(const Finding &Found);

} // namespace racewindow

#endif

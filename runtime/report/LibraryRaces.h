// Harmless races in the inline code of libstdc++, which no program can avoid.
#ifndef RACEWINDOW_REPORT_LIBRARYRACES_H
#define RACEWINDOW_REPORT_LIBRARYRACES_H

#include "report/Finding.h"

namespace racewindow {

/// std::ctype<char> remembers what narrow and widen return, without a lock, and
/// every std::regex uses it. All threads store the same values. This goes by
/// the object's type and not by a function's name, which inlining may lose.
bool isRaceInFacetCache(const Finding &Found);

/// std::atomic<std::shared_ptr> reads its pointer under a lock, and in GCC 12
/// unlocks with relaxed order. Only the second of these needs symbols.
bool mayBeRaceInAtomicPointer(const Finding &Found);
bool isRaceInAtomicPointer(const Finding &Found);

} // namespace racewindow

#endif

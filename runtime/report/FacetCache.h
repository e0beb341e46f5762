// libstdc++'s std::ctype<char> remembers what narrow and widen return, without
// a lock, and every std::regex uses it. The standard lets threads share a
// facet, they all store the same values, and no program can avoid it.
#ifndef RACEWINDOW_REPORT_FACETCACHE_H
#define RACEWINDOW_REPORT_FACETCACHE_H

#include "report/Finding.h"

namespace racewindow {

/// Whether \p Found is a race between two uses of such a cache. It goes by the
/// object's type and not by a function's name, which inlining may have lost.
bool isRaceInFacetCache(const Finding &Found);

} // namespace racewindow

#endif

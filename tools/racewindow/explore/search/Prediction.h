#ifndef RACEWINDOW_TOOLS_EXPLORE_SEARCH_PREDICTION_H
#define RACEWINDOW_TOOLS_EXPLORE_SEARCH_PREDICTION_H

#include "explore/Trial.h"

#include <set>

namespace racewindow::tool {

/// The lower site comes first.
using SitePair = std::pair<SiteId, SiteId>;

/// Hybrid race detection (O'Callahan and Choi, PPoPP 2003) on a run with logged
/// accesses: the pairs of plain accesses that conflict, hold no lock in common,
/// and are not ordered by anything but locks.
std::set<SitePair> predictRaces(const Run &Ended);

} // namespace racewindow::tool

#endif

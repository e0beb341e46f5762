// Names for code that hold in every run, and what a run learns about it.
#ifndef RACEWINDOW_SCHEDULE_SITES_H
#define RACEWINDOW_SCHEDULE_SITES_H

#include "schedule/Channel.h"

namespace racewindow {

SiteId siteOf(Pc At);
void learnSite(LearnedSite::Type Is, Pc At);

/// Whether this run has seen a race at an access that is no scheduling point.
bool hasLearnedRace();

} // namespace racewindow

#endif

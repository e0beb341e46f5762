// Gathers accesses that always run together into sites.
#ifndef RACEWINDOW_PASS_CHOOSE_GROUPING_H
#define RACEWINDOW_PASS_CHOOSE_GROUPING_H

#include "choose/Flow.h"

namespace racewindow {

std::vector<Site> groupIntoSites(std::vector<Access> &Accesses,
                                 const Flow &Paths);

inline Site siteOf(const Access &Only) {
  return {{Only}, Only.Offset, Only.end()};
}

} // namespace racewindow

#endif

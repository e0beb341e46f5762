// Gathers accesses that always run together into sites.
#ifndef RACEWINDOW_PASS_CHOOSE_GROUPING_H
#define RACEWINDOW_PASS_CHOOSE_GROUPING_H

#include "choose/Plan.h"
#include "choose/Synchronization.h"

namespace racewindow {

/// Adds the sites to \p Chosen. Unless \p MayMerge, each has one member.
void groupIntoSites(llvm::ArrayRef<Access> Accesses, bool MayMerge,
                    const Synchronization &Sync, Plan &Chosen);

} // namespace racewindow

#endif

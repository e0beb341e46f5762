// The regions and invariants of racewindow.h. Called inside a RuntimeScope.
#ifndef RACEWINDOW_SCHEDULE_PROPERTIES_H
#define RACEWINDOW_SCHEDULE_PROPERTIES_H

#include "support/Base.h"

namespace racewindow {

/// At a scheduling point, which is at \p Site.
void testInvariants(Pc Site);

/// Drops those whose context lies in these bytes.
void forgetInvariants(Address At, size_t Size);

/// Of who is inside which region.
uint64_t hashOfRegions();

/// In the child of a fork, where the other threads are gone.
void leaveOthersRegions();

} // namespace racewindow

#endif

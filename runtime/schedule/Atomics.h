#ifndef RACEWINDOW_SCHEDULE_ATOMICS_H
#define RACEWINDOW_SCHEDULE_ATOMICS_H

#include "detect/Observer.h"

namespace racewindow {

/// In place of performAtomic: under the scheduler, a scheduling point first.
__uint128_t performAsStep(const AtomicOperation &Op);

} // namespace racewindow

#endif

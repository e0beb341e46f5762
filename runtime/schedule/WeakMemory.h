// Atomic operations under --memory-model c11.
#ifndef RACEWINDOW_SCHEDULE_WEAKMEMORY_H
#define RACEWINDOW_SCHEDULE_WEAKMEMORY_H

#include "detect/Observer.h"
#include "schedule/state/Knowledge.h"

namespace racewindow {

/// In place of performAtomic. A load may read any store that the C++ memory
/// model allows, at the search's choice.
__uint128_t performWeakly(const AtomicOperation &Op);

/// These bytes are no longer the atomic objects that they were.
void forgetStores(Address At, size_t Size);

/// Of the stores that can still be read, and of who can read them.
uint64_t hashOfStores();

void forEachStoreClock(ClockVisitor Visit);

} // namespace racewindow

#endif

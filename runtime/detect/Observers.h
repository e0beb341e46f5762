// The detector's side of Observer.h.
#ifndef RACEWINDOW_DETECT_OBSERVERS_H
#define RACEWINDOW_DETECT_OBSERVERS_H

#include "detect/Observer.h"

namespace racewindow {

[[gnu::visibility("hidden")]] extern bool IsObserved;
[[gnu::visibility("hidden")]] extern bool IsDetectorReplaced;

void notifyAccess(Thread &T, const ObservedAccess &Access);
void notifyCommunication(Thread &T, Address At, Pc Site, Pc EarlierSite);

/// Through the observer that runs atomics, if there is one.
__uint128_t runObservedAtomic(const AtomicOperation &Operation);

} // namespace racewindow

#endif

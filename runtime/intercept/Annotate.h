// Tells the detector of an event from outside a RuntimeScope. Nothing is told
// while the thread passes through.
#ifndef RACEWINDOW_INTERCEPT_ANNOTATE_H
#define RACEWINDOW_INTERCEPT_ANNOTATE_H

#include "detect/Sync.h"
#include "intercept/Interceptor.h"
#include "locks/Actor.h"

namespace racewindow {

/// Calls `Note(Actor &)` in a RuntimeScope.
template <typename Callable> RW_INLINE void annotate(Callable Note) {
  if (isPassingThrough())
    return;
  const RuntimeScope Scope;
  Note(*CurrentActor);
}

/// The two ends of an edge, which any address can name.
inline void releaseInto(const void *Name) {
  annotate([&](Actor &A) { release(*A.Self, addressOf(Name)); });
}
inline void acquireFrom(const void *Name) {
  annotate([&](Actor &A) { acquire(*A.Self, addressOf(Name)); });
}

} // namespace racewindow

#endif

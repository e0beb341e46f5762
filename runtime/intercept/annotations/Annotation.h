#ifndef RACEWINDOW_INTERCEPT_ANNOTATIONS_ANNOTATION_H
#define RACEWINDOW_INTERCEPT_ANNOTATIONS_ANNOTATION_H

#include "intercept/Interceptor.h"
#include "locks/Actor.h"

namespace racewindow {

/// Calls `Note(Actor &)` in a RuntimeScope, unless the thread passes through.
template <typename Callable> RW_INLINE void annotate(Callable Note) {
  if (isPassingThrough())
    return;
  const RuntimeScope Scope;
  Note(*CurrentActor);
}

} // namespace racewindow

#endif

#include "intercept/sync/Objects.h"

namespace racewindow {

void useObject(const volatile void *Object, Pc Caller) {
  Claims(Caller).access(const_cast<const void *>(Object), 1,
                        AccessKind::AtomicRead);
}

void resetObject(const volatile void *Object, Pc Caller) {
  if (isPassingThrough())
    return;
  const RuntimeScope Scope;
  noteObjectReset(Scope.thread(), useOf(Object, Caller));
}

void startWaiting(const Need &For, Pc Caller) {
  if (isPassingThrough())
    return;
  const RuntimeScope Scope;
  if (!CurrentActor->InsideAnnotatedLock)
    beginWait(*CurrentActor, For, shownSite(Caller));
}

void stopWaiting() {
  if (isPassingThrough())
    return;
  const RuntimeScope Scope;
  if (!CurrentActor->InsideAnnotatedLock)
    endWait(*CurrentActor);
}

} // namespace racewindow

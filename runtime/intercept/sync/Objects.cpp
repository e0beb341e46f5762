#include "intercept/sync/Objects.h"

#include "detect/CallAccess.h"

namespace racewindow {

void useObject(const volatile void *Object, Pc Caller) {
  const Pc Site = Claims(Caller).site();
  if (Site && Object &&
      !checkQuickly(Site, addressOf(Object), 1, AccessKind::AtomicRead))
    enterAndCheck(Site, addressOf(Object), 1, AccessKind::AtomicRead,
                  Origin::Interceptor);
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

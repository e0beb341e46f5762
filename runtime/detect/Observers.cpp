#include "detect/Observers.h"

#include "detect/Scope.h"

namespace racewindow {

bool IsObserved;
bool IsDetectorReplaced;

namespace {
Immortal<Vector<Observer>> Observers;
} // namespace

void addObserver(const Observer &New) {
  Observers->push(New);
  IsObserved = true;
  IsDetectorReplaced |= New.ReplacesDetector;
}

void notifyAccess(Thread &T, const ObservedAccess &Access) {
  for (const Observer &Each : *Observers)
    if (Each.BeforeAccess)
      callWithVectorsSaved([&] { Each.BeforeAccess(T, Access); });
}

void notifyCommunication(Thread &T, Address At, Pc Site, Pc EarlierSite) {
  for (const Observer &Each : *Observers)
    if (Each.OnCommunication)
      callWithVectorsSaved(
          [&] { Each.OnCommunication(T, At, Site, EarlierSite); });
}

__uint128_t runObservedAtomic(const AtomicOperation &Operation) {
  for (const Observer &Each : *Observers)
    if (Each.RunAtomic)
      return Each.RunAtomic(Operation);
  return performAtomic(Operation);
}

} // namespace racewindow

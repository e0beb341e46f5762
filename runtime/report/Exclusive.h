// One lock guards all the state of this folder.
#ifndef RACEWINDOW_REPORT_EXCLUSIVE_H
#define RACEWINDOW_REPORT_EXCLUSIVE_H

#include "support/Base.h"

namespace racewindow {

/// Holds the lock, for work that needs little stack. Scopes nest.
class ReportLock {
public:
  ReportLock();
  ~ReportLock();
  ReportLock(const ReportLock &) = delete;
  ReportLock &operator=(const ReportLock &) = delete;
};

/// Calls \p Function with the lock held, on a large stack of the runtime's own
/// and with signals blocked. Calls nest.
void exclusively(void (*Function)(void *), void *Argument);

template <typename Callable> void exclusively(Callable Function) {
  exclusively([](void *Erased) { (*static_cast<Callable *>(Erased))(); },
              &Function);
}

} // namespace racewindow

#endif

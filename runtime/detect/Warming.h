// Decides when a page gets gates and when it is shared. It affects only speed.
#ifndef RACEWINDOW_DETECT_WARMING_H
#define RACEWINDOW_DETECT_WARMING_H

#include "detect/Gates.h"

namespace racewindow {

/// Closes the gates that conflict with an access, and learns from how they were
/// used.
void takeOver(const Thread &T, const LockedPage &P, AccessKind Kind);

/// A write of a whole page starts a new use of it, for which gates get a fresh
/// chance.
constexpr bool startsOver(size_t Size, AccessKind Kind) {
  return Size == PageSize && Kind == AccessKind::Write;
}
void startOver(const LockedPage &P);

/// The rest are called with an access as the last thing in the log of \p T.
///
/// warmPage counts an exact check on a page without granules. It opens a gate
/// once one is earned and safe, or makes the page shared once gates have
/// failed.
void warmPage(const Thread &T, const LockedPage &P, AccessKind Kind,
              size_t Size);

/// Opens a read gate at once, if others have one and it is safe.
bool joinReaders(const Thread &T, const LockedPage &P);

/// Counts a sample of the accesses to a shared page towards a gate.
void sampleSharedPage(const Thread &T, const LockedPage &P, AccessKind Kind);

} // namespace racewindow

#endif

// The path of an access that inline code did not let through: first the
// filters that need no lock, then the exact check.
#ifndef RACEWINDOW_DETECT_CHECK_H
#define RACEWINDOW_DETECT_CHECK_H

#include "detect/Granule.h"
#include "detect/Heat.h"
#include "detect/Warming.h"

namespace racewindow {

enum class Warmth : uint8_t {
  Cold,     ///< Recorded each time, with its own stack.
  Frequent, ///< Skipped if the thread has just recorded the like.
  Logged,   ///< Hot, and the last thing in the log: gates and granules apply.
};

struct CheckedAccess {
  Pc Site;
  AccessInfo Info;
  Warmth Is;
};

/// One in 512 log positions, whether the entries have one word or two.
RW_INLINE bool isSampled(const FastState &State) {
  return (State.Reached & 1022) == 0;
}

/// Whether the granules alone may let the newest access through: the thread
/// shares the page, and no sample is due.
RW_INLINE bool mayAskGranules(const FastState &State, const abi::Gate &Gate,
                              Address At) {
  return isSharing(Gate, At) && !isSampled(State);
}

RW_INLINE void prefetchGranule(Address At) {
  if (Granule *All = granulesBehind(*__racewindow_state, At))
    __builtin_prefetch(&granuleAt(All, At));
}

/// Lets a shared page go back to gates if its use has changed.
[[gnu::cold]] void takeSample(Address At, AccessKind Kind);

/// Whether a gate or the granules let a logged access within one page through.
RW_INLINE bool passesFilters(FastState &State, Address At, size_t Size,
                             AccessKind Kind) {
  if (touchGate(State, At, isWrite(Kind)) == openKey(At)) [[likely]]
    return true;
  Granule *Granules = granulesBehind(State, At);
  if (!Granules || startsOver(Size, Kind) ||
      !admitRange(ownerOf(State), Granules, At, Size, Kind))
    return false;
  if (isSampled(State)) [[unlikely]]
    takeSample(At, Kind);
  return true;
}

/// Checks the part of \p Access that lies in one page, and reports its races.
void checkPiece(Thread &T, const CheckedAccess &Access, Address At,
                size_t Size);

/// How hot a call into the runtime is; counts this run.
Warmth warmthOfCall(Pc Caller, size_t Size);

/// Logs the part of an access by a call that lies in one page, if the call is
/// hot, and checks it.
RW_INLINE void logAndCheckPiece(Thread &T, const CheckedAccess &Access,
                                Address At, size_t Size) {
  if (Access.Is == Warmth::Logged) {
    FastState &Log = *T.Home->Log;
    appendAccess(Log, Access.Site, At, Size, Access.Info.Kind);
    if (passesFilters(Log, At, Size, Access.Info.Kind))
      return;
  }
  checkPiece(T, Access, At, Size);
}

/// Whether the accesses of \p T are being checked.
bool isChecking(const Thread &T);

} // namespace racewindow

#endif

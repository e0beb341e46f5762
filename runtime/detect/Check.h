// The path of an access that inline code did not let through: first the
// filters that need no lock, then the exact check.
#ifndef RACEWINDOW_DETECT_CHECK_H
#define RACEWINDOW_DETECT_CHECK_H

#include "detect/Gates.h"
#include "detect/Grants.h"
#include "detect/Heat.h"

namespace racewindow {

enum class Warmth : uint8_t {
  Cold,     ///< Recorded each time, with its own stack.
  Frequent, ///< Skipped if the thread has just recorded the like.
  Logged,   ///< Hot, and the last thing in the log: gates and grants apply.
};

struct CheckedAccess {
  Pc Site;
  AccessInfo Info;
  Warmth Is;
};

/// Whether the current thread's accesses go to its log, as opposed to a signal
/// handler's or those that are ignored.
RW_INLINE bool isLogging(const FastState &State) { return State.GateMask != 0; }

/// Counts an access that needed no lock. Every so often it returns false, and
/// the exact check then gets to consider a gate for the page.
RW_INLINE bool countHit(const Thread &T, Address At) {
  uint8_t &Hits = hitsOf(T, At);
  if (Hits == UINT8_MAX) [[unlikely]]
    return false;
  ++Hits;
  return true;
}

/// Whether the grants let a logged access within one page through. The masks
/// start at \p At and cover \p Size bytes, at most BlockSize.
RW_INLINE bool passesGrants(Address At, size_t Size, Mask Touched, Mask Written,
                            bool IsAtomic) {
  const Thread &T = *ThisHost.Current;
  const unsigned Offset = At % BlockSize;
  if (Offset + Size > BlockSize) [[unlikely]] {
    const unsigned Shift = BlockSize - Offset;
    if (!useGrants(T, At + Shift, Touched >> Shift, Written >> Shift, IsAtomic))
      return false;
  }
  return useGrants(T, At, Touched << Offset, Written << Offset, IsAtomic) &&
         countHit(T, At);
}

/// Whether a gate or the grants let a logged access within one page through.
RW_INLINE bool passesFilters(FastState &State, Address At, size_t Size,
                             AccessKind Kind) {
  const uint64_t Key = touchGate(State, At, isWrite(Kind));
  if (Key == openKey(At)) [[likely]]
    return true;
  if (Key != grantsKey(At) || Size > BlockSize || Kind == AccessKind::Free)
    return false;
  const Mask Bytes = bitRun(0, Size);
  return passesGrants(At, Size, Bytes, isWrite(Kind) ? Bytes : 0,
                      isAtomic(Kind));
}

/// Checks the part of \p Access that lies in one page, and reports its races.
void checkPiece(Thread &T, const CheckedAccess &Access, Address At,
                size_t Size);

/// How hot a call into the runtime is; counts this run.
Warmth warmthOfCall(Pc Caller);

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

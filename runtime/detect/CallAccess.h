// The common path of every access that is made known by a call.
#ifndef RACEWINDOW_DETECT_CALLACCESS_H
#define RACEWINDOW_DETECT_CALLACCESS_H

#include "detect/Access.h"
#include "detect/Check.h"

namespace racewindow {

/// Any access, from inside a RuntimeScope.
void checkSlowly(Thread &T, Pc Caller, Address At, size_t Size, AccessKind Kind,
                 Origin From);

/// The same from outside one.
void enterAndCheck(Pc Caller, Address At, size_t Size, AccessKind Kind,
                   Origin From);

/// One that logAndCheck has logged and could not let through.
void checkLogged(Pc Caller, Address At, size_t Size, AccessKind Kind);

/// One that is the last thing in the log.
void filterAndCheck(Pc Caller, Address At, size_t Size, AccessKind Kind);

/// Whether an access is hot, goes to the log and lies within one page.
RW_INLINE bool canCheckQuickly(Pc Caller, Address At, size_t Size) {
  return Size - 1 < PageSize - (At % PageSize) && isHotCall(Caller) &&
         isLogging(*__racewindow_state);
}

/// Checks such an access. Needs no RuntimeScope.
RW_INLINE void logAndCheck(Pc Caller, Address At, size_t Size,
                           AccessKind Kind) {
  FastState &State = *__racewindow_state;
  appendAccess(State, Caller, At, Size, Kind);
  if (!passesFilters(State, At, Size, Kind))
    checkLogged(Caller, At, Size, Kind);
}

/// The same, but returns false for any other access.
RW_INLINE bool checkQuickly(Pc Caller, Address At, size_t Size,
                            AccessKind Kind) {
  if (!canCheckQuickly(Caller, At, Size)) [[unlikely]]
    return false;
  logAndCheck(Caller, At, Size, Kind);
  return true;
}

/// The rest of checkPlain.
void checkReadAtClosedGate(Pc Caller, Address At, size_t Size);
void checkWriteAtClosedGate(Pc Caller, Address At, size_t Size);

/// checkRead or checkWrite for a thread that is not passing through, with no
/// call if the gate is open.
RW_INLINE void checkPlain(Pc Caller, const void *Bytes, size_t Size,
                          AccessKind Kind, Origin From = Origin::Interceptor) {
  const Address At = addressOf(Bytes);
  if (!canCheckQuickly(Caller, At, Size)) [[unlikely]]
    return enterAndCheck(Caller, At, Size, Kind, From);
  FastState &State = *__racewindow_state;
  appendAccess(State, Caller, At, Size, Kind);
  if (touchGate(State, At, isWrite(Kind)) != openKey(At)) [[unlikely]]
    (isWrite(Kind) ? checkWriteAtClosedGate : checkReadAtClosedGate)(Caller, At,
                                                                     Size);
}

} // namespace racewindow

#endif

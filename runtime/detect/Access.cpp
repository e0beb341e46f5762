#include "detect/Access.h"

#include "abi/Hooks.h"
#include "detect/CallAccess.h"
#include "detect/Observers.h"

namespace racewindow {
namespace {

RW_INLINE void checkGranules(Pc Caller, Address At, size_t Size,
                             AccessKind Kind) {
  FastState &State = *__racewindow_state;
  const abi::Gate &Gate = gateAt(State, At);
  if (!mayAskGranules(State, Gate, At) || Size == PageSize ||
      !admitRange(ownerOf(State), granulesOf(Gate), At, Size, Kind))
      [[unlikely]]
    filterAndCheck(Caller, At, Size, Kind);
}

} // namespace

[[gnu::noinline]] void filterAndCheck(Pc Caller, Address At, size_t Size,
                                      AccessKind Kind) {
  if (!passesFilters(*__racewindow_state, At, Size, Kind))
    checkLogged(Caller, At, Size, Kind);
}

[[gnu::noinline]] void enterAndCheck(Pc Caller, Address At, size_t Size,
                                     AccessKind Kind, Origin From) {
  // A hot range of many pages needs no scope as far as their gates are open.
  FastState &State = *__racewindow_state;
  if (isHotCall(Caller) && At >= PageSize) {
    while (Size && touchGate(State, At, isWrite(Kind)) == openKey(At)) {
      const size_t Piece = std::min(Size, PageSize - (At % PageSize));
      appendAccess(State, Caller, At, Piece, Kind);
      At += Piece;
      Size -= Piece;
    }
  }
  if (!Size)
    return;
  const RuntimeScope Scope;
  checkSlowly(Scope.thread(), Caller, At, Size, Kind, From);
}

[[gnu::noinline]] void checkReadAtClosedGate(Pc Caller, Address At,
                                             size_t Size) {
  checkGranules(Caller, At, Size, AccessKind::Read);
}

[[gnu::noinline]] void checkWriteAtClosedGate(Pc Caller, Address At,
                                              size_t Size) {
  checkGranules(Caller, At, Size, AccessKind::Write);
}

void checkSlowly(Thread &T, Pc Caller, Address At, size_t Size, AccessKind Kind,
                 Origin From) {
  // No object is this large: the access is about to fault.
  if (!Size || (At | Size) >> AddressBits || T.IgnoredAccesses)
    return;
  if (IsObserved && From != Origin::Atomic)
    notifyAccess(T, {Caller, At, Size, Kind, From != Origin::Interceptor,
                     From == Origin::Loop});
  if (!isChecking(T))
    return;
  const CheckedAccess Access = {
      Caller, {Kind, At, Size}, warmthOfCall(Caller, Size)};
  forEachPiece(At, Size, [&](Address Piece, size_t PieceSize) {
    logAndCheckPiece(T, Access, Piece, PieceSize);
  });
}

void checkLogged(Pc Caller, Address At, size_t Size, AccessKind Kind) {
  const RuntimeScope Scope;
  checkPiece(Scope.thread(), {Caller, {Kind, At, Size}, Warmth::Logged}, At,
             Size);
}

void checkAccess(Pc Caller, Address At, size_t Size, AccessKind Kind) {
  if (!isPassingThrough() && !checkQuickly(Caller, At, Size, Kind))
    enterAndCheck(Caller, At, Size, Kind, Origin::Interceptor);
}

void checkAccess(Thread &T, Pc Caller, Address At, size_t Size,
                 AccessKind Kind) {
  if (!checkQuickly(Caller, At, Size, Kind))
    checkSlowly(T, Caller, At, Size, Kind, Origin::Interceptor);
}

void checkRead(Pc Caller, const void *At, size_t Size, Origin From) {
  if (!isPassingThrough())
    checkPlain(Caller, At, Size, AccessKind::Read, From);
}

void checkWrite(Pc Caller, const void *At, size_t Size, Origin From) {
  if (!isPassingThrough())
    checkPlain(Caller, At, Size, AccessKind::Write, From);
}

} // namespace racewindow

using namespace racewindow;

void __racewindow_read(const void *Address, size_t Size) {
  checkRead(RW_CALLER_PC(), Address, Size, Origin::Instrumented);
}

void __racewindow_write(const void *Address, size_t Size) {
  checkWrite(RW_CALLER_PC(), Address, Size, Origin::Instrumented);
}

void __racewindow_loop_read(const void *Address, size_t Size) {
  checkRead(RW_CALLER_PC(), Address, Size, Origin::Loop);
}

void __racewindow_loop_write(const void *Address, size_t Size) {
  checkWrite(RW_CALLER_PC(), Address, Size, Origin::Loop);
}

void __racewindow_vptr_write(void *const *Address, const void *Value) {
  if (loadShared(*Address) != Value)
    checkWrite(RW_CALLER_PC(), static_cast<const void *>(Address), sizeof Value,
               Origin::Instrumented);
}

// The entries of a thread's gate table, and the holders that they stand for.
#ifndef RACEWINDOW_DETECT_KEYS_H
#define RACEWINDOW_DETECT_KEYS_H

#include "detect/Page.h"
#include "detect/Slot.h"

namespace racewindow {

RW_INLINE abi::Gate &gateAt(FastState &State, Address At) {
  const size_t Offset = (At >> (PageShift - abi::GateShift)) & State.GateMask;
  return *pointerTo<abi::Gate>(addressOf(&State + 1) + Offset);
}

constexpr uint64_t openKey(Address At) { return logWord(pageBase(At), 0); }

/// The read key of a sharer. It belongs to another entry of the table than the
/// page's own key or a cold site's word does.
constexpr uint64_t sharedKey(Address At) { return openKey(At + PageSize); }

/// A sharer's write key is the address of the page's granules, shifted by this.
/// As a key it names a page at half that address, far below anything that Linux
/// maps by itself.
constexpr unsigned GranulesKeyShift = abi::TagBits - 1;

/// For a gate whose read key is a sharer's.
RW_INLINE Granule *granulesOf(const abi::Gate &Gate) {
  return pointerTo<Granule>(loadShared(Gate.WriteKey) >> GranulesKeyShift);
}

RW_INLINE bool isSharing(const abi::Gate &Gate, Address At) {
  return loadShared(Gate.ReadKey) == sharedKey(At);
}

/// Null unless the thread shares the page.
RW_INLINE Granule *granulesBehind(FastState &State, Address At) {
  const abi::Gate &Gate = gateAt(State, At);
  return isSharing(Gate, At) ? granulesOf(Gate) : nullptr;
}

/// Notes a use of the page, as inline code does, and returns the gate's key.
RW_INLINE uint64_t touchGate(abi::Gate &Gate, Time Now, bool IsWrite) {
  storeShared(IsWrite ? Gate.WriteTime : Gate.ReadTime, Now);
  return loadShared(IsWrite ? Gate.WriteKey : Gate.ReadKey);
}

RW_INLINE uint64_t touchGate(FastState &State, Address At, bool IsWrite) {
  return touchGate(gateAt(State, At), State.Time, IsWrite);
}

/// No write, and no read, that a holder left in its log alone is later.
struct LastUses {
  Time Write;
  Time Read;

  Time any() const { return std::max(Write, Read); }
};

LastUses lastUses(const Holder &Of, Address PageBase);

Holder *findHolder(const LockedPage &P, const Thread &T);

/// Whether the holder's gate lets an access of this kind through.
constexpr bool admits(const Holder &Gate, AccessKind Kind) {
  return Gate.May == Holder::Right::Write ||
         (Gate.May == Holder::Right::Read && !isWrite(Kind));
}

/// Sets the keys for a holder that is the current thread; another page may have
/// taken their place in its table.
void installKeys(const Thread &T, const LockedPage &P, const Holder &Own);

/// Sends the holder's next access to the page through the page's lock.
void clearKeys(const Holder &Of, Address PageBase);

/// Leaves a writer its read gate.
void clearWriteKey(const Holder &Of, Address PageBase);

} // namespace racewindow

#endif

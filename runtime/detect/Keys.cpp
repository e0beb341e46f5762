#include "detect/Keys.h"

namespace racewindow {
namespace {

using Right = Holder::Right;

abi::Gate &gateOf(const Holder &Of, Address PageBase) {
  return gateAt(*slotAt(Of.Slot).Log, PageBase);
}

/// Another page may have taken the entry. The exchange is also the fence before
/// the holder's times are read.
void clearKey(uint64_t &Key, uint64_t Expected) {
  if (loadShared(Key) == Expected)
    __atomic_compare_exchange_n(&Key, &Expected, 0, false, __ATOMIC_SEQ_CST,
                                __ATOMIC_SEQ_CST);
}

} // namespace

void clearWriteKey(const Holder &Of, Address PageBase) {
  clearKey(gateOf(Of, PageBase).WriteKey, openKey(PageBase));
}

LastUses lastUses(const Holder &Of, Address PageBase) {
  const abi::Gate &Gate = gateOf(Of, PageBase);
  return {loadShared(Gate.WriteTime), loadShared(Gate.ReadTime)};
}

Holder *findHolder(const LockedPage &P, const Thread &T) {
  for (Holder &Each : P->Holders)
    if (Each.Slot == T.Now.slot())
      return &Each;
  return nullptr;
}

void installKeys(const Thread &T, const LockedPage &P, const Holder &Own) {
  abi::Gate &Gate = gateAt(*T.Home->Log, P.base());
  const bool Shares = Own.May == Right::Share;
  storeShared(Gate.ReadKey, Shares ? sharedKey(P.base()) : openKey(P.base()));
  if (Own.May != Right::Read)
    storeShared(Gate.WriteKey, Shares ? addressOf(P.shared().Granules)
                                            << GranulesKeyShift
                                      : openKey(P.base()));
}

void clearKeys(const Holder &Of, Address PageBase) {
  abi::Gate &Gate = gateOf(Of, PageBase);
  clearWriteKey(Of, PageBase);
  clearKey(Gate.ReadKey,
           Of.May == Right::Share ? sharedKey(PageBase) : openKey(PageBase));
}

} // namespace racewindow

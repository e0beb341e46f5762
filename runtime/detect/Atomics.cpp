#include "detect/Atomics.h"

namespace racewindow {
namespace atomics {

void checkAnyhow(Thread &T, Pc Site, Address At, size_t Size, AccessKind Kind) {
  if (!checkQuickly(Site, At, Size, Kind))
    checkSlowly(T, Site, At, Size, Kind, Origin::Atomic);
}

void readFromOverlapping(Thread &T, Address At, size_t Size, Order Is) {
  const Address First = At & ~Address{LargestAtomic - 1};
  for (Address Each = First; Each < First + LargestAtomic; ++Each) {
    const SyncEntry Other = findEntryAt(Each);
    if (Other && Other.overlaps(At, Size)) {
      const Guard Hold(Other.object());
      readFrom(T, Other.object().Clock, Is);
    }
  }
}

namespace {

__uint128_t load(Thread &T, const AtomicOperation &Op) {
  __uint128_t Found = applyToMemory(Op);
  if (const SyncEntry Entry = findOverlapping(Op.At, Op.Info.Size)) {
    {
      const Guard Hold(Entry.object());
      Found = applyToMemory(Op);
      readFrom(T, Entry.object().Clock, Op.Info.OnSuccess);
    }
    if (!Entry.isExactly(Op.At, Op.Info.Size)) [[unlikely]]
      readFromOverlapping(T, Op.At, Op.Info.Size, Op.Info.OnSuccess);
  }
  check<false>(T, Op, AccessKind::AtomicRead);
  return Found;
}

} // namespace
} // namespace atomics

__uint128_t performAtomic(const AtomicOperation &Operation) {
  using namespace atomics;
  if (isPassingThrough()) {
    if (Operation.Is != Type::Fence)
      return applyToMemory(Operation);
    fullFence();
    return 0;
  }
  const RuntimeScope Scope;
  if (Operation.Is == Type::Load)
    return load(Scope.thread(), Operation);
  if (Operation.Is != Type::Fence)
    return modify<false>(Scope.thread(), Operation);
  fence(Scope.thread(), Operation.Info.OnSuccess);
  return 0;
}

} // namespace racewindow

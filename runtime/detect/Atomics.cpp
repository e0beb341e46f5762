#include "detect/Atomics.h"

namespace racewindow {
namespace atomics {

void checkAnyhow(Thread &T, Pc Site, Address At, size_t Size, AccessKind Kind) {
  if (!checkQuickly(Site, At, Size, Kind))
    checkSlowly(T, Site, At, Size, Kind, Origin::Atomic);
}

void readFromOverlapping(Thread &T, Address At, size_t Size, Order Is) {
  for (SyncObject *Each : OverlappingObjects(At, Size)) {
    Each->lock();
    readFrom(T, Each->Clock, Is);
    Each->unlockUnchanged();
  }
}

void keepDropped(SyncObject &Object) {
  if (!Object.Dropped)
    Object.Dropped = create<VectorClock>();
  Object.Clock.addTo(*Object.Dropped);
}

void readFromAnyRelease(Thread &T, Address At, size_t Size, Order Is) {
  for (SyncObject *Each : OverlappingObjects(At, Size)) {
    Each->lock();
    readFrom(T, Each->Clock, Is);
    if (Each->Dropped && !T.IgnoredSync) {
      if (acquires(Is))
        learn(T, *Each->Dropped);
      else
        T.Observed.join(*Each->Dropped);
    }
    Each->unlockUnchanged();
  }
}

namespace {

__uint128_t load(Thread &T, const AtomicOperation &Op) {
  __uint128_t Found = applyToMemory(Op);
  if (const SyncEntry Entry = findOverlapping(Op.At, Op.Info.Size)) {
    Found = loadUnderLock(T, Entry.object(), Op);
    if (!Entry.isExactly(Op.At, Op.Info.Size)) [[unlikely]]
      readFromOverlapping(T, Op.At, Op.Info.Size, Op.Info.OnSuccess);
  }
  check(T, Op, AccessKind::AtomicRead);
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
    return modify(Scope.thread(), Operation, [&] {
      check(Scope.thread(), Operation, AccessKind::AtomicWrite);
    });
  fence(Scope.thread(), Operation.Info.OnSuccess);
  return 0;
}

} // namespace racewindow

#include "detect/Grants.h"

#include "detect/Gates.h"
#include "detect/Window.h"

namespace racewindow {
namespace {

using Type = BlockGrants::Type;

constexpr size_t GrantsSize = BlocksPerPage * sizeof(BlockGrants);
constexpr unsigned MaxFailures = 4;

/// Each failure makes a grant take four times as long to earn.
constexpr unsigned heatNeeded(unsigned Failures) {
  return (1U << (2 * Failures)) - 1;
}
static_assert(heatNeeded(MaxFailures) == UINT8_MAX);

/// The strongest access that each type of grant allows.
constexpr AccessKind Allowed[] = {AccessKind::Write, AccessKind::Read,
                                  AccessKind::AtomicWrite};

constexpr Type typeFor(AccessKind Kind) {
  if (isAtomic(Kind))
    return Type::Atomic;
  return isWrite(Kind) ? Type::Owned : Type::Readable;
}

bool takeOwnership(const Thread &T, Grant &Owned) {
  for (;;) {
    const Epoch Last = Owned.After.loadShared();
    if (!T.Clock.covers(Last))
      return false;
    if (Last == T.Now || Owned.After.compareExchange(Last, T.Now))
      return true;
  }
}

void revoke(const Thread &T, const LockedPage &P, unsigned Block, Type Which,
            Mask Bytes, AccessKind Kind) {
  BlockGrants &Grants = P.grants()[Block];
  Grant &Revoked = Grants.Of[Which];
  // The fence before the holders' times are read.
  __atomic_store_n(&Revoked.Bytes, Revoked.Bytes & ~Bytes, __ATOMIC_SEQ_CST);
  const bool IsAfterAll =
      Which == Type::Owned && T.Clock.covers(Revoked.After.loadShared());
  // An allocation learns from the summaries how late it has to be.
  const bool StandsIn =
      Kind != AccessKind::Allocate && subsumes(Kind, Allowed[Which]);
  bool NeedsLogs = false;
  for (const Holder &Each : P->Holders) {
    Epoch Last = lastUse(Each, P.base());
    if (IsAfterAll)
      Last = {Each.Slot, std::min(Last.time(), T.Clock[Each.Slot])};
    const bool IsCovered = T.Clock.covers(Last);
    NeedsLogs |= !IsCovered;
    if (!IsCovered || !StandsIn)
      rememberInBlock(P, Block, Bytes,
                      Record::summary(Last, Allowed[Which], Each.Since));
  }
  if (NeedsLogs) {
    Grants.Heat = 0;
    Grants.Failures[Which] += Grants.Failures[Which] < MaxFailures;
  }
}

/// Finds one epoch that comes after several, all of which a thread covers.
class LatestEpoch {
public:
  explicit LatestEpoch(Epoch AfterAll) : Fallback(AfterAll) {}

  void add(Epoch Other) {
    if (!Other.time())
      return;
    if (Latest.time() && Latest.slot() != Other.slot())
      Latest = Fallback;
    else if (Other.time() > Latest.time())
      Latest = Other;
  }
  Epoch get() const { return Latest; }

private:
  Epoch Fallback;
  Epoch Latest;
};

bool earn(const Thread &T, const LockedPage &P, unsigned Block, Mask Bytes,
          Type Which) {
  BlockGrants &Grants = P.grants()[Block];
  Grants.Heat += Grants.Heat < UINT8_MAX;
  if (Grants.Heat < heatNeeded(Grants.Failures[Which]))
    return false;
  Grant &Earned = Grants.Of[Which];
  for (const Grant &Other : Grants.Of)
    if (&Other != &Earned)
      Bytes &= ~Other.Bytes;
  if (!Bytes || (Earned.Bytes && !T.Clock.covers(Earned.After.loadShared())))
    return false;

  LatestEpoch After(T.Now);
  bool IsSafe = true;
  forEachRecord(P, Block, [&](Mask Recorded, const Record &Old) {
    if (!(Recorded & Bytes) || !conflicts(Allowed[Which], Old.kind()))
      return;
    const bool IsCovered = T.Clock.covers(Old.When);
    IsSafe &= IsCovered;
    if (IsCovered && Which != Type::Owned &&
        (Recorded & Bytes & ~bytesWrittenAfter(P, Block, Old)))
      After.add(Old.When);
  });
  if (!IsSafe)
    return false;

  if (Which != Type::Owned) {
    if (Earned.Bytes)
      After.add(Earned.After);
    Earned.After.storeShared(After.get());
  } else if (!Earned.Bytes) {
    Earned.After.storeShared(T.Now);
  } else if (!takeOwnership(T, Earned)) {
    return false;
  }
  openWindow(P, Block);
  storeShared(Earned.Bytes, Earned.Bytes | Bytes);
  return true;
}

// An evicted holder may still be about to swap an epoch in the old array, so
// the memory is never used for anything else.
SpinLock SpareLock;
Immortal<Vector<BlockGrants *>> Spare;

BlockGrants *takeSpareGrants() {
  const Guard Hold(SpareLock);
  if (Spare->empty())
    return static_cast<BlockGrants *>(allocate(GrantsSize));
  BlockGrants *Taken = Spare->back();
  Spare->pop();
  return Taken;
}

} // namespace

void createGrants(const LockedPage &P) {
  BlockGrants *Fresh = takeSpareGrants();
  for (unsigned Block = 0; Block < BlocksPerPage; ++Block)
    new (&Fresh[Block]) BlockGrants{};
  storeShared(P.grants(), Fresh);
}

void dropGrants(const LockedPage &P) {
  BlockGrants *Old = P.grants();
  if (!Old)
    return;
  storeShared(P.grants(), nullptr);
  forEachBit(P->BusyBlocks,
             [&](unsigned Block) { closeWindowIfIdle(P, Block); });
  const Guard Hold(SpareLock);
  Spare->push(Old);
}

void revokeGrants(const Thread &T, const LockedPage &P, Extent Bytes,
                  AccessKind Kind) {
  const bool EndsUse = Kind == AccessKind::Allocate || Kind == AccessKind::Free;
  forEachBit(P->BusyBlocks & Bytes.blocks(), [&](unsigned Block) {
    for (const Type Which : {Type::Owned, Type::Readable, Type::Atomic}) {
      Grant &Each = P.grants()[Block].Of[Which];
      const Mask Overlap = Each.Bytes & Bytes.bytesIn(Block);
      if (!Overlap || !conflicts(Kind, Allowed[Which]))
        continue;
      if (Which != Type::Owned || EndsUse || !takeOwnership(T, Each))
        revoke(T, P, Block, Which, Overlap, Kind);
    }
  });
}

bool earnGrants(const Thread &T, const LockedPage &P, Extent Bytes,
                AccessKind Kind) {
  bool HasAll = true;
  forEachBit(Bytes.blocks(), [&](unsigned Block) {
    HasAll &= earn(T, P, Block, Bytes.bytesIn(Block), typeFor(Kind));
  });
  return HasAll;
}

} // namespace racewindow

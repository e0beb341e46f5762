// Grants let the holders of a closely shared page use some bytes of a block
// without its lock. Like a gate, a grant lets only race-free accesses through,
// leaves them in the log, and turns into summaries when it is revoked.
#ifndef RACEWINDOW_DETECT_GRANTS_H
#define RACEWINDOW_DETECT_GRANTS_H

#include "detect/Page.h"
#include "detect/Slot.h"

namespace racewindow {

struct Grant {
  /// Readers load this first, and writers store it last.
  Mask Bytes;

  /// Whoever is ordered after this is ordered after every access to the bytes
  /// that conflicts with what the grant allows.
  Epoch After;

  RW_INLINE bool allows(const Thread &T, Mask Wanted) const {
    return !(Wanted & ~loadShared(Bytes)) && T.Clock.covers(After.loadShared());
  }
};

/// No byte is in two grants.
struct alignas(64) BlockGrants {
  enum Type : uint8_t {
    /// Any access. Each user moves After to its own epoch, so bytes under a
    /// lock pass from thread to thread.
    Owned,
    Readable,
    Atomic,
    TypeCount,
  };

  Grant Of[TypeCount];

  /// Repeated accesses since a revocation last needed the logs, and for each
  /// type, how often that has happened.
  uint8_t Heat;
  uint8_t Failures[TypeCount];
};
static_assert(sizeof(BlockGrants) == 64);

RW_INLINE uint8_t &hitsOf(const Thread &T, Address At) {
  return T.Home->Hits[(At >> PageShift) % sizeof T.Home->Hits];
}

/// Whether the grants let \p T, which holds the page, touch these bytes of the
/// block around \p At and write those among them in \p Written.
RW_INLINE bool useGrants(const Thread &T, Address At, Mask Touched,
                         Mask Written, bool IsAtomic) {
  BlockGrants *All = loadShared(findRegion(At)->Grants[Region::indexOf(At)]);
  if (!All) [[unlikely]]
    return false;
  BlockGrants &Block = All[(At / BlockSize) % BlocksPerPage];
  if (IsAtomic && Block.Of[BlockGrants::Atomic].allows(T, Touched))
    return true;
  Grant &Owned = Block.Of[BlockGrants::Owned];
  const Mask Others = Touched & ~loadShared(Owned.Bytes);
  if (Others && ((Others & Written) ||
                 !Block.Of[BlockGrants::Readable].allows(T, Others)))
    return false;
  if (Others == Touched)
    return true;
  const Epoch Last = Owned.After.loadShared();
  if (Last == T.Now)
    return true;
  if (Last.slot() != T.Now.slot())
    hitsOf(T, At) -= std::min<uint8_t>(hitsOf(T, At), 4);
  return T.Clock.covers(Last) && Owned.After.compareExchange(Last, T.Now);
}

inline bool hasGrants(const LockedPage &P, unsigned Block) {
  return P.grants() && std::ranges::any_of(P.grants()[Block].Of,
                                           [](Grant G) { return G.Bytes; });
}

void createGrants(const LockedPage &P);

/// Only once the holders' use of the grants is summarized, or void.
void dropGrants(const LockedPage &P);

/// Takes the bytes out of the grants that an exact access conflicts with.
void revokeGrants(const Thread &T, const LockedPage &P, Extent Bytes,
                  AccessKind Kind);

/// Grants the bytes of a short access that was just checked and that repeats an
/// earlier one, if that is safe and likely to last.
bool earnGrants(const Thread &T, const LockedPage &P, Extent Bytes,
                AccessKind Kind);

} // namespace racewindow

#endif

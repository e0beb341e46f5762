// Finds synchronization objects by address, in a hash table for each page.
#ifndef RACEWINDOW_DETECT_SYNCTABLE_H
#define RACEWINDOW_DETECT_SYNCTABLE_H

#include "detect/Page.h"
#include "detect/Sync.h"

namespace racewindow {

/// Atomic objects that overlap lie in one granule, and so in one bucket.
constexpr unsigned SyncGranule = 16;

/// The first object in the granule of \p At that \p Matches. Takes no lock: it
/// follows no pointer until it has seen that nothing was unlinked meanwhile.
template <typename Predicate>
RW_INLINE SyncObject *findInGranule(Address At, Predicate Matches) {
  const Region *Home = findRegion(At);
  if (!Home) [[unlikely]]
    return nullptr;
  const SyncLinks &Links = Home->Syncs[Region::indexOf(At)];
  for (unsigned Round = 0;; backOff(Round++)) {
    const uint32_t Version = loadShared(Links.Version) & ~1U;
    const auto IsStable = [&] { return loadShared(Links.Version) == Version; };
    SyncObject **Buckets = loadShared(Links.Buckets);
    const size_t Index = (At / SyncGranule) & loadShared(Links.BucketMask);
    if (!IsStable()) [[unlikely]]
      continue;
    if (!Buckets)
      return nullptr;
    for (SyncObject *Each = loadShared(Buckets[Index]); IsStable();
         Each = loadShared(Each->Next))
      if (!Each || (Matches(*Each) && IsStable()))
        return Each;
  }
}

RW_INLINE bool overlaps(const SyncObject &Object, Address At, size_t Size) {
  return Object.At < At + Size && At < Object.At + Object.Size;
}

/// Ends the objects that start in these bytes.
void removeSyncs(Thread &T, const LockedPage &P, Extent Bytes);

} // namespace racewindow

#endif

// Finds synchronization objects by address, in a hash table for each page.
#ifndef RACEWINDOW_DETECT_SYNCTABLE_H
#define RACEWINDOW_DETECT_SYNCTABLE_H

#include "detect/Page.h"
#include "detect/Sync.h"

namespace racewindow {

/// Atomic objects that overlap lie within this many aligned bytes, which hash
/// alike.
constexpr unsigned LargestAtomic = 16;

/// Objects are made with room for a short clock in the next cache line, so that
/// both lines can be asked for at once.
struct SyncStorage {
  SyncObject Object;
  Time Times[8];
};

RW_INLINE void prefetchForWrite(const void *At) {
  asm volatile("prefetchw %0" : : "m"(*static_cast<const char *>(At)));
}

/// An object and its bytes in one word. Objects are hot, and a search that had
/// to look into them would pull them away from other cores. All zero is none.
class SyncEntry {
public:
  constexpr SyncEntry() = default;
  SyncEntry(const SyncObject &Object, size_t Size, bool OverlapsOthers)
      : Bits((addressOf(&Object) / alignof(SyncObject) << ObjectShift) |
             (OverlapsOthers ? OverlapsBit : 0) | keyOf(Object.At, Size)) {}

  explicit operator bool() const { return Bits; }
  SyncObject &object() const {
    return *pointerTo<SyncObject>((Bits >> ObjectShift) * alignof(SyncObject));
  }
  unsigned offset() const { return Bits % PageSize; }
  unsigned size() const { return (Bits % OverlapsBit) >> PageShift; }
  bool overlapsOthers() const { return Bits & OverlapsBit; }

  bool overlaps(Address At, size_t Size) const {
    return offset() < (At % PageSize) + Size &&
           At % PageSize < offset() + size();
  }

  /// Whether it has just these bytes, and has them to itself.
  bool isExactly(Address At, size_t Size) const {
    return Bits % (2 * OverlapsBit) == keyOf(At, Size);
  }

  SyncEntry loadShared() const {
    return std::bit_cast<SyncEntry>(racewindow::loadShared(Bits));
  }
  void storeShared(SyncEntry New) { racewindow::storeShared(Bits, New.Bits); }

private:
  static constexpr uint64_t OverlapsBit = PageSize << 8;
  static constexpr unsigned ObjectShift = PageShift + 9;

  static uint64_t keyOf(Address At, size_t Size) {
    return (Size << PageShift) | (At % PageSize);
  }

  uint64_t Bits = 0;
};

constexpr size_t firstProbe(Address At) {
  return (At % PageSize / LargestAtomic * 0x9e3779b1U) >> 12;
}

/// Whether any object starts in the block around \p At.
RW_INLINE bool mayHaveEntry(Address At) {
  const Region *Home = findRegion(At);
  return Home && (loadShared(Home->Syncs[Region::indexOf(At)].Blocks) >>
                  (At / BlockSize % BlocksPerPage)) &
                     1;
}

/// Finds the first entry near \p At that \p Matches, or none. Takes no lock:
/// the table's memory stays mapped, and it returns false if entries moved
/// meanwhile.
template <typename Predicate>
RW_INLINE bool tryFindEntry(Address At, Predicate Matches, SyncEntry &Found) {
  Found = {};
  if (!mayHaveEntry(At))
    return true;
  const SyncLinks &Links = findRegion(At)->Syncs[Region::indexOf(At)];
  const uint32_t Version = loadShared(Links.Version) & ~1U;
  const SyncEntry *Entries = loadShared(Links.Entries);
  const size_t IndexMask = loadShared(Links.IndexMask);
  for (size_t I = firstProbe(At);
       Entries && loadShared(Links.Version) == Version; ++I) {
    Found = Entries[I & IndexMask].loadShared();
    if (Matches(Found) || !Found) [[likely]]
      return loadShared(Links.Version) == Version;
  }
  return false;
}

template <typename Predicate>
RW_INLINE SyncEntry findEntry(Address At, Predicate Matches) {
  SyncEntry Found;
  for (unsigned Round = 0; !tryFindEntry(At, Matches, Found); ++Round)
    backOff(Round);
  return Found;
}

RW_INLINE SyncEntry findOverlapping(Address At, size_t Size) {
  return findEntry(At, [=](SyncEntry Each) { return Each.overlaps(At, Size); });
}

RW_INLINE SyncEntry findEntryAt(Address At) {
  return findEntry(
      At, [=](SyncEntry Each) { return Each.offset() == At % PageSize; });
}

/// The entry for an object at \p At of at least \p Size bytes, made if need be.
SyncEntry entryAt(Address At, uint8_t Size);

/// Ends the objects that start in these bytes.
void removeSyncs(Thread &T, const LockedPage &P, Extent Bytes);

} // namespace racewindow

#endif

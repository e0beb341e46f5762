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

  static const SyncStorage &around(const SyncObject &Object) {
    return reinterpret_cast<const SyncStorage &>(Object);
  }
};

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

RW_INLINE SyncLinks &syncLinksOf(Address At) {
  return regionOf(At).Syncs[Region::indexOf(At)];
}

/// A look into a page's table without its lock. The table's memory stays
/// mapped, and what is found counts only if the look is still valid afterwards.
class SyncLook {
public:
  RW_INLINE explicit SyncLook(const SyncLinks &Into)
      : Links(Into), Version(loadShared(Into.Version) & ~uint64_t{1}) {}

  RW_INLINE bool isValid() const {
    return loadShared(Links.Version) == Version;
  }
  uint64_t version() const { return Version; }

  /// Whether any object starts in the block around \p At.
  RW_INLINE bool mayFind(Address At) const {
    return (loadShared(Links.Blocks) >> (At / BlockSize % BlocksPerPage)) & 1;
  }

  /// The first entry near \p At that \p Matches, or none.
  template <typename Predicate>
  RW_INLINE SyncEntry find(Address At, Predicate Matches) const {
    if (!mayFind(At))
      return {};
    const SyncEntry *Entries = loadShared(Links.Entries);
    const size_t IndexMask = loadShared(Links.IndexMask);
    for (size_t I = firstProbe(At); isValid(); ++I) {
      const SyncEntry Found = Entries[I & IndexMask].loadShared();
      if (Matches(Found) || !Found) [[likely]]
        return Found;
    }
    return {};
  }

  RW_INLINE SyncEntry findOverlapping(Address At, size_t Size) const {
    return find(At, [=](SyncEntry Each) {
      return Each.isExactly(At, Size) || Each.overlaps(At, Size);
    });
  }

private:
  const SyncLinks &Links;
  uint64_t Version;
};

/// Repeats `Find(SyncLook)` until the look stays valid.
template <typename Finder>
RW_INLINE SyncEntry findEntry(Address At, Finder Find) {
  for (unsigned Round = 0; findRegion(At); ++Round) {
    const SyncLook Look(syncLinksOf(At));
    const SyncEntry Found = Find(Look);
    if (Look.isValid()) [[likely]]
      return Found;
    backOff(Round);
  }
  return {};
}

RW_INLINE SyncEntry findOverlapping(Address At, size_t Size) {
  return findEntry(
      At, [=](const SyncLook &Look) { return Look.findOverlapping(At, Size); });
}

RW_INLINE SyncEntry findEntryAt(Address At) {
  return findEntry(At, [=](const SyncLook &Look) {
    return Look.find(
        At, [=](SyncEntry Each) { return Each.offset() == At % PageSize; });
  });
}

/// Any address serves as a name, mapped or not. Neither takes a lock if the
/// object exists.
RW_INLINE SyncObject *findSync(Address At) {
  const SyncEntry Found = findEntryAt(At);
  return Found ? &Found.object() : nullptr;
}
SyncObject &syncAt(Address At);
void destroySync(Address At);

/// Keeps SyncLinks::Latest true. Called before \p T releases into \p Object.
/// That costs a locked instruction, so a page gives up on a busy object.
RW_INLINE void announceRelease(const Thread &T, Address At,
                               const SyncObject &Object, bool IsBusy) {
  constexpr uint64_t BusyChanges = 256;
  Epoch &Latest = syncLinksOf(At).Latest;
  for (Epoch Old; (Old = Latest.loadShared()) != NeverCovered;) {
    const bool GoesOn =
        !IsBusy && Object.changes() < BusyChanges && T.covers(Old);
    if (Latest.compareExchange(Old, GoesOn ? T.Now : NeverCovered))
      return;
  }
}

/// Makes the objects that overlap these bytes look changed, so that no
/// AtomicMemo relies on one of them alone.
void disturbOverlapping(Address At, size_t Size);

/// The objects that overlap an atomic's bytes; at most one for each byte.
class OverlappingObjects {
public:
  OverlappingObjects(Address At, size_t Size);

  SyncObject *const *begin() const { return Found; }
  SyncObject *const *end() const { return Found + Count; }

private:
  SyncObject *Found[LargestAtomic];
  unsigned Count = 0;
};

/// The entry for an object at \p At of at least \p Size bytes, made if need be.
SyncEntry entryAt(Address At, uint8_t Size);

/// Ends the objects that start in these bytes.
void removeSyncs(Thread &T, const LockedPage &P, Extent Bytes);

} // namespace racewindow

#endif

#include "detect/SyncTable.h"

#include "detect/Slot.h"

namespace racewindow {
namespace {

constexpr uint32_t MaxSpareSyncs = 256;

// A program that frees a mutex in use leaves the runtime with a stale pointer,
// so an object's memory never becomes anything but another object.
SpinLock SpareLock;
SyncObject *SharedSpares;

void push(SyncObject *&List, SyncObject &Object) {
  Object.NextSpare = std::exchange(List, &Object);
}

SyncObject &pop(SyncObject *&List) {
  return *std::exchange(List, List->NextSpare);
}

SyncObject &takeSpare(Slot &Home) {
  if (!Home.SpareSyncs && loadShared(SharedSpares)) {
    const Guard Hold(SpareLock);
    for (; SharedSpares && Home.SpareSyncCount < MaxSpareSyncs / 2;
         ++Home.SpareSyncCount)
      push(Home.SpareSyncs, pop(SharedSpares));
  }
  if (!Home.SpareSyncs) {
    SyncStorage &New = *create<SyncStorage>();
    New.Object.Clock.adopt(New.Times);
    return New.Object;
  }
  --Home.SpareSyncCount;
  return pop(Home.SpareSyncs);
}

void retire(Slot &Home, SyncObject &Object) {
  if (SyncExtension *Extension = std::exchange(Object.Extension, nullptr))
    Extension->Dispose(Extension);
  Object.Clock.clear();
  if (VectorClock *Dropped = std::exchange(Object.Dropped, nullptr))
    destroy(Dropped);
  storeShared(Object.Sequence,
              (Object.Sequence | (SyncObject::LifeSpan - 1)) + 1);
  push(Home.SpareSyncs, Object);
  if (++Home.SpareSyncCount < MaxSpareSyncs)
    return;
  const Guard Hold(SpareLock);
  for (; Home.SpareSyncCount > MaxSpareSyncs / 2; --Home.SpareSyncCount)
    push(SharedSpares, pop(Home.SpareSyncs));
}

/// Makes readers without the lock start over.
class Relinking {
public:
  explicit Relinking(SyncLinks &Changed) : Links(Changed) { step(); }
  ~Relinking() { step(); }
  Relinking(const Relinking &) = delete;
  Relinking &operator=(const Relinking &) = delete;

private:
  void step() {
    storeShared(Links.Version, Links.Version + 1);
    compilerBarrier();
  }

  SyncLinks &Links;
};

size_t capacityOf(const SyncLinks &Links) {
  return Links.Entries ? Links.IndexMask + size_t{1} : 0;
}

/// Calls `Visit(SyncEntry &)` for the entries from the place of \p At up to the
/// first free one, which it returns.
template <typename Visitor>
SyncEntry &probe(const SyncLinks &Links, Address At, Visitor Visit) {
  for (size_t I = firstProbe(At);; ++I) {
    SyncEntry &Each = Links.Entries[I & Links.IndexMask];
    if (!Each)
      return Each;
    Visit(Each);
  }
}

void place(const SyncLinks &Links, SyncEntry New) {
  probe(Links, New.offset(), [](SyncEntry) {}).storeShared(New);
}

/// A table too large for the pool would be unmapped under its readers.
bool canBeFreed(size_t Capacity) {
  return Capacity * sizeof(SyncEntry) <= MaxPooledSize;
}

void grow(SyncLinks &Links) {
  const std::span Old(Links.Entries, capacityOf(Links));
  const size_t Capacity = std::max<size_t>(8, 2 * Old.size());
  Links.Entries =
      static_cast<SyncEntry *>(allocate(Capacity * sizeof(SyncEntry)));
  Links.IndexMask = Capacity - 1;
  std::fill_n(Links.Entries, Capacity, SyncEntry());
  for (const SyncEntry Each : Old)
    if (Each)
      place(Links, Each);
  deallocate(Old.data(), Old.size_bytes());
}

[[gnu::noinline]] SyncEntry insertOrWiden(Address At, uint8_t Size) {
  const LockedPage P(At);
  SyncLinks &Links = P.syncs();
  const Relinking Change(Links);
  if (2U * Links.Count >= capacityOf(Links) && canBeFreed(capacityOf(Links)))
    grow(Links);
  SyncEntry *Own = nullptr;
  bool OverlapsOthers = false;
  SyncEntry &Free = probe(Links, At, [&](SyncEntry &Each) {
    if (Each.offset() == At % PageSize) {
      Own = &Each;
    } else if (Each.overlaps(At, Size)) {
      Each.storeShared({Each.object(), Each.size(), true});
      OverlapsOthers = true;
    }
  });
  if (Own) {
    Own->storeShared({Own->object(), std::max<size_t>(Own->size(), Size),
                      OverlapsOthers || Own->overlapsOthers()});
    return *Own;
  }
  SyncObject &New = takeSpare(*ThisHost.Current->Home);
  New.At = At;
  Free.storeShared({New, Size, OverlapsOthers});
  ++Links.Count;
  Links.Blocks |= Extent::of(At, 1).blocks();
  P->Occupied |= Links.Blocks;
  return Free;
}

/// Takes out the entries that follow the place of \p At and start in \p Bytes.
/// Returns whether any stays in the block of \p At.
bool removeNear(SyncLinks &Links, Address At, Extent Bytes,
                SyncObject *&Removed) {
  bool HasGap = false;
  bool HasOthers = false;
  probe(Links, At, [&](SyncEntry &Place) {
    const SyncEntry Each = Place;
    const bool Goes = Extent::of(Each.offset(), 1).overlaps(Bytes);
    HasOthers |= !Goes && Each.offset() / BlockSize == At / BlockSize;
    HasGap |= Goes;
    if (HasGap)
      Place.storeShared({});
    if (Goes) {
      push(Removed, Each.object());
      --Links.Count;
    } else if (HasGap) {
      place(Links, Each);
    }
  });
  return HasOthers;
}

} // namespace

SyncEntry entryAt(Address At, uint8_t Size) {
  const SyncEntry Found = findEntryAt(At);
  return Found.size() >= Size ? Found : insertOrWiden(At, Size);
}

SyncObject &syncAt(Address At) { return entryAt(At, 1).object(); }

void removeSyncs(Thread &T, const LockedPage &P, Extent Bytes) {
  SyncLinks &Links = P.syncs();
  SyncObject *Removed = nullptr;
  {
    const Relinking Change(Links);
    forEachBit(Links.Blocks & Bytes.blocks(), [&](size_t Block) {
      bool HasOthers = false;
      for (size_t Offset = 0; Offset < BlockSize; Offset += LargestAtomic)
        HasOthers |=
            removeNear(Links, (Block * BlockSize) + Offset, Bytes, Removed);
      if (!HasOthers)
        Links.Blocks &= ~(Mask{1} << Block);
    });
    if (!Links.Count)
      Links.Latest.storeShared({});
    if (const size_t Capacity = capacityOf(Links);
        Bytes == WholePage && canBeFreed(Capacity))
      deallocate(std::exchange(Links.Entries, nullptr),
                 Capacity * sizeof(SyncEntry));
  }
  while (Removed)
    retire(*T.Home, pop(Removed));
}

OverlappingObjects::OverlappingObjects(Address At, size_t Size) {
  findEntry(At, [&](const SyncLook &Look) {
    Count = 0;
    return Look.find(At, [&](SyncEntry Each) {
      if (Each.overlaps(At, Size) && Count < LargestAtomic)
        Found[Count++] = &Each.object();
      return false;
    });
  });
}

void disturbOverlapping(Address At, size_t Size) {
  for (SyncObject *Each : OverlappingObjects(At, Size))
    const Guard Hold(*Each);
}

void acquire(Thread &T, Address At) {
  if (SyncObject *Object = findSync(At)) {
    Object->lock();
    Object->Clock.acquire(T);
    Object->unlockUnchanged();
  }
}

void release(Thread &T, Address At) {
  const SyncEntry Entry = entryAt(At, 1);
  if (Entry.overlapsOthers()) [[unlikely]]
    disturbOverlapping(At, Entry.size());
  announceRelease(T, At, Entry.object(), false);
  const Guard Hold(Entry.object());
  Entry.object().Clock.release(T);
}

void destroySync(Address At) {
  if (findSync(At))
    removeSyncs(*ThisHost.Current, LockedPage(At), Extent::of(At, 1));
}

} // namespace racewindow

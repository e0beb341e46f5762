#include "detect/SyncTable.h"

#include "detect/Slot.h"

namespace racewindow {
namespace {

constexpr unsigned MaxBuckets = PageSize / SyncGranule;
constexpr uint32_t MaxSpareSyncs = 256;

// A program that frees a mutex in use leaves the runtime with a stale pointer,
// so an object's memory never becomes anything but another object.
SpinLock SpareLock;
SyncObject *SharedSpares;

void push(SyncObject *&List, SyncObject &Object) {
  storeShared(Object.Next, List);
  storeShared(List, &Object);
}

SyncObject &pop(SyncObject *&List) {
  SyncObject &First = *List;
  storeShared(List, First.Next);
  return First;
}

SyncObject &takeSpare(Slot &Home) {
  if (!Home.SpareSyncs && loadShared(SharedSpares)) {
    const Guard Hold(SpareLock);
    for (; SharedSpares && Home.SpareSyncCount < MaxSpareSyncs / 2;
         ++Home.SpareSyncCount)
      push(Home.SpareSyncs, pop(SharedSpares));
  }
  if (!Home.SpareSyncs)
    return *create<SyncObject>();
  --Home.SpareSyncCount;
  return pop(Home.SpareSyncs);
}

void retire(Slot &Home, SyncObject &Object) {
  if (SyncExtension *Extension = std::exchange(Object.Extension, nullptr))
    Extension->Dispose(Extension);
  Object.Clock.clear();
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

SyncObject *&bucketOf(const SyncLinks &Links, Address At) {
  return Links.Buckets[(At / SyncGranule) & Links.BucketMask];
}

void grow(SyncLinks &Links) {
  const Relinking Change(Links);
  const size_t OldCount = Links.Buckets ? Links.BucketMask + 1 : 0;
  const size_t Count = OldCount ? 4 * OldCount : 4;
  SyncObject **Old = Links.Buckets;
  Links.Buckets = static_cast<SyncObject **>(allocate(Count * sizeof(void *)));
  Links.BucketMask = Count - 1;
  std::fill_n(Links.Buckets, Count, nullptr);
  for (size_t I = 0; I < OldCount; ++I) {
    while (Old[I]) {
      SyncObject &Moved = pop(Old[I]);
      push(bucketOf(Links, Moved.At), Moved);
    }
  }
  deallocate(static_cast<void *>(Old), OldCount * sizeof(void *));
}

[[gnu::noinline]] SyncObject &insert(Address At, uint8_t Size) {
  const LockedPage P(At);
  if (SyncObject *Found = findSync(At))
    return *Found;
  SyncLinks &Links = P.syncs();
  if (!Links.Buckets || (2U * Links.Count > Links.BucketMask &&
                         Links.BucketMask + 1U < MaxBuckets))
    grow(Links);
  SyncObject &New = takeSpare(*ThisHost.Current->Home);
  New.At = At;
  New.Size = Size;
  New.OverlapsOthers = false;
  for (SyncObject *Other = bucketOf(Links, At); Other; Other = Other->Next)
    if (overlaps(*Other, At, Size))
      New.OverlapsOthers = Other->OverlapsOthers = true;
  push(bucketOf(Links, At), New);
  ++Links.Count;
  Links.Blocks |= Extent::of(At, 1).blocks();
  P->Occupied |= Links.Blocks;
  return New;
}

/// For an object that is first used at one size and then at a larger one.
[[gnu::noinline]] void widen(SyncObject &Object, uint8_t Size) {
  const LockedPage P(Object.At);
  Object.Size = std::max(Object.Size, Size);
  for (SyncObject *Other = bucketOf(P.syncs(), Object.At); Other;
       Other = Other->Next)
    if (Other != &Object && overlaps(*Other, Object.At, Size))
      Object.OverlapsOthers = Other->OverlapsOthers = true;
}

} // namespace

SyncObject *findSync(Address At) {
  return findInGranule(At,
                       [At](const SyncObject &Each) { return Each.At == At; });
}

SyncObject &syncAt(Address At, uint8_t Size) {
  SyncObject *Found = findSync(At);
  if (!Found) [[unlikely]]
    Found = &insert(At, Size);
  if (Found->Size < Size) [[unlikely]]
    widen(*Found, Size);
  return *Found;
}

void removeSyncs(Thread &T, const LockedPage &P, Extent Bytes) {
  SyncLinks &Links = P.syncs();
  SyncObject *Removed = nullptr;
  {
    const Relinking Change(Links);
    forEachBit(Links.Blocks & Bytes.blocks(), [&](unsigned Block) {
      bool HasOthers = false;
      for (size_t Offset = 0; Offset < BlockSize; Offset += SyncGranule) {
        SyncObject **Link =
            &bucketOf(Links, P.base() + (size_t{Block} * BlockSize) + Offset);
        while (*Link) {
          const Extent First = Extent::of((*Link)->At, 1);
          if (First.overlaps(Bytes)) {
            push(Removed, pop(*Link));
            --Links.Count;
          } else {
            HasOthers |= First.firstBlock() == Block;
            Link = &(*Link)->Next;
          }
        }
      }
      if (!HasOthers)
        Links.Blocks &= ~(Mask{1} << Block);
    });
    if (!Links.Count && Bytes == WholePage)
      deallocate(static_cast<void *>(std::exchange(Links.Buckets, nullptr)),
                 (Links.BucketMask + 1U) * sizeof(void *));
  }
  while (Removed)
    retire(*T.Home, pop(Removed));
}

void destroySync(Address At) {
  if (findSync(At))
    removeSyncs(*ThisHost.Current, LockedPage(At), Extent::of(At, 1));
}

} // namespace racewindow

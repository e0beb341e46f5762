// All that the detector knows of one page of the program's memory, and the
// table that finds it by address.
#ifndef RACEWINDOW_DETECT_PAGE_H
#define RACEWINDOW_DETECT_PAGE_H

#include "detect/Birth.h"
#include "detect/Record.h"
#include "support/SpinLock.h"

namespace racewindow {

struct Granule;
class SyncEntry;

/// A thread that may leave accesses to the page in its log alone.
struct Holder {
  enum class Right : uint8_t {
    Share, ///< Those that the page's granules admit.
    Read,  ///< Any read.
    Write, ///< Any access.
  };

  uint64_t Since; ///< The log position of the first such access.
  uint16_t Slot;
  Right May;
};

/// The holders of a page are one writer, some readers, or some sharers.
struct alignas(64) Page {
  SpinLock Lock; ///< Guards the rest, and changes to the page's links.

  /// Each step doubles the Heat that earns a gate.
  uint8_t Penalty;
  uint16_t Heat;
  uint16_t LastSlot;
  bool LastWasWrite : 1;
  bool IsUsed : 1;

  /// Each time that the page is settled makes the next time half as likely.
  uint8_t Settlings;

  Mask BusyBlocks; ///< Exactly those with cells.
  Mask Occupied;   ///< At least those with cells, spans or objects.

  Vector<Cell> *Blocks; ///< The windows of all blocks, or null if none is busy.
  Vector<Span> Spans;
  Vector<Holder> Holders;
};
static_assert(sizeof(Page) == 64);

/// One element for each granule of a page, or null.
struct SharedLinks {
  Granule *Granules; ///< While the holders are sharers.
  Birth *Births; ///< Once a sharer has allocated, until the page is cleared.
};

/// Sums of the sharers' times of last use, as they were when a thread last
/// considered a gate. Unchanged sums mean a quiet spell.
struct Activity {
  uint32_t Writes;
  uint32_t UsesByOthers;
};

/// A page's hash table of synchronization objects.
struct SyncLinks {
  /// Comes after every release into the objects, or is NeverCovered. Whoever
  /// covers it need not look for them.
  Epoch Latest;

  Mask Blocks;      ///< Those that have an object.
  uint64_t Version; ///< Odd while entries come, go or move.
  SyncEntry *Entries;
  uint16_t IndexMask;
  uint16_t Count;
};

/// The pages of one GiB. What is read without a lock is kept apart from the
/// Pages, so that taking a lock does not disturb those readers' caches.
struct Region {
  static constexpr unsigned Shift = 30;
  static constexpr size_t PageCount = size_t{1} << (Shift - PageShift);

  static size_t indexOf(Address At) { return (At >> PageShift) % PageCount; }

  Page Pages[PageCount];
  SharedLinks Shared[PageCount];
  Activity Activities[PageCount];
  Granule *KeptGranules[PageCount]; ///< See dropGranules.
  SyncLinks Syncs[PageCount];
  Mask Used[PageCount / 64]; ///< The pages that were ever locked.
};

constexpr unsigned AddressBits = 64 - abi::TagBits;
constexpr size_t RegionCount = size_t{1} << (AddressBits - Region::Shift);

[[gnu::visibility("hidden")]] extern Region *Regions[RegionCount];

RW_INLINE Region *findRegion(Address At) {
  return loadShared(Regions[(At >> Region::Shift) % RegionCount]);
}

[[gnu::cold]] Region &createRegion(Address At);

RW_INLINE Region &regionOf(Address At) {
  Region *Found = findRegion(At);
  return Found ? *Found : createRegion(At);
}

/// Holds the lock of the page around an address.
class LockedPage {
public:
  RW_INLINE explicit LockedPage(Address At)
      : Base(pageBase(At)), Home(&regionOf(At)),
        Held(&Home->Pages[Region::indexOf(At)]) {
    Held->Lock.lock();
    if (!Held->IsUsed) [[unlikely]]
      markUsed();
  }
  RW_INLINE ~LockedPage() { Held->Lock.unlock(); }
  LockedPage(const LockedPage &) = delete;
  LockedPage &operator=(const LockedPage &) = delete;

  Page *operator->() const { return Held; }
  Address base() const { return Base; }
  SharedLinks &shared() const { return Home->Shared[Region::indexOf(Base)]; }
  bool isShared() const { return shared().Granules; }
  Activity &activity() const { return Home->Activities[Region::indexOf(Base)]; }
  Granule *&keptGranules() const {
    return Home->KeptGranules[Region::indexOf(Base)];
  }
  SyncLinks &syncs() const { return Home->Syncs[Region::indexOf(Base)]; }

  /// For a page that holds nothing any more.
  void markUnused();

private:
  void markUsed();

  Address Base;
  Region *Home;
  Page *Held;
};

/// The first used page's base at or after that of \p At, or \p End if there is
/// none below it. Skips unused memory quickly.
Address nextUsedPage(Address At, Address End);

/// Like forEachPiece, for the used pages alone.
template <typename Visitor>
void forEachUsedPiece(Address At, size_t Size, Visitor Visit) {
  const Address End = At + Size;
  for (Address Base = nextUsedPage(At, End); Base < End;
       Base = nextUsedPage(Base + PageSize, End)) {
    const Address From = std::max(At, Base);
    Visit(From, std::min(End, Base + PageSize) - From);
  }
}

} // namespace racewindow

#endif

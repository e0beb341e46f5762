#ifndef RACEWINDOW_LOCKS_HELDLOCKS_H
#define RACEWINDOW_LOCKS_HELDLOCKS_H

#include "locks/LockState.h"
#include "support/HashMap.h"

namespace racewindow {

constexpr uint64_t hashOfHold(uint64_t LockId, bool IsShared) {
  return IsShared ? scatter(LockId) : LockId;
}

struct HeldLock {
  /// An entry for reading has a hold on this.
  LockState *State = nullptr;

  /// This entry and those before it, for reports.
  LockSetId Set = EmptyChain;

  uint32_t Count : 31 = 1;
  uint32_t IsShared : 1 = false;

  uint64_t hash() const { return hashOfHold(State->Id, IsShared); }
};

/// The locks that one actor holds, oldest first until one is unlocked out of
/// order. Each operation takes constant time, however many there are.
class HeldLocks {
public:
  bool empty() const { return Entries.empty(); }
  std::span<HeldLock> entries() { return {Entries.data(), Entries.size()}; }

  /// Names the first few.
  LockSetId set() const { return empty() ? EmptyChain : Entries.back().Set; }

  /// Of the locks and their modes, in any order.
  uint64_t hash() const { return Hash; }

  RW_INLINE HeldLock *find(Address At) {
    if (empty())
      return nullptr;
    return Entries.back().State->At == At ? &Entries.back() : findOlder(At);
  }

  RW_INLINE void add(LockState &State, bool IsShared) {
    const LockSetId Outer = set();
    HeldLock &Entry = Entries.push({&State, Outer, 1, IsShared});
    Hash += Entry.hash();
    const uint64_t Last = loadShared(State.LastSets);
    if (Entries.size() > Named) [[unlikely]]
      Deep[State.At] = Entries.size() - 1;
    else if (Last >> 32 == keyOf(Outer, IsShared)) [[likely]]
      Entry.Set = static_cast<LockSetId>(Last);
    else
      name(Entry, Outer);
  }

  RW_INLINE void remove(HeldLock &Entry) {
    const size_t Index = &Entry - Entries.begin();
    Hash -= Entry.hash();
    Unchanged = std::min(Unchanged, Index);
    if (Index + 1 == Entries.size() && Index < Named) [[likely]]
      Entries.pop();
    else
      removeSlowly(Index);
  }

  /// Drops the locks that were freed, or that another thread unlocked.
  RW_INLINE void dropStale(const Actor &Holder) {
    if (loadShared(LostHolds) != SeenLostHolds) [[unlikely]]
      dropStaleSlowly(Holder);
  }

  /// How many entries have stayed in place since the last call.
  size_t takeUnchangedCount() {
    return std::exchange(Unchanged, Entries.size());
  }

private:
  static constexpr size_t Named = 16;

  static uint64_t keyOf(LockSetId Outer, bool IsShared) {
    return (2 * uint64_t{Outer}) + IsShared;
  }
  static void name(HeldLock &Entry, LockSetId Outer);
  HeldLock *findOlder(Address At);
  void removeSlowly(size_t Index);
  void dropStaleSlowly(const Actor &Holder);

  Vector<HeldLock> Entries;
  uint64_t Hash = 0;
  size_t Unchanged = 0;
  uint32_t SeenLostHolds = 0;

  /// The index of each entry past the named ones, by address.
  HashMap<uint32_t> Deep;
};

} // namespace racewindow

#endif

#include "locks/HeldLocks.h"

namespace racewindow {

// Lock sets share their ids with stacks and are never freed, so a program with
// millions of locks must not use them all up.
static LockSetId extendLockSet(LockSetId Outer, uint64_t Word) {
  constexpr uint32_t Budget = 1U << (ChainIdBits - 3);
  static uint32_t Made;
  static LockSetId Newest;
  if (loadShared(Made) >= Budget)
    return LostChain;
  const LockSetId Set = extendChain(Outer, Word);
  if (Set > loadShared(Newest)) {
    storeShared(Newest, Set);
    __atomic_add_fetch(&Made, 1, __ATOMIC_RELAXED);
  }
  return Set;
}

void HeldLocks::name(HeldLock &Entry, LockSetId Outer) {
  LockState &State = *Entry.State;
  Entry.Set =
      extendLockSet(Outer, State.At | (Entry.IsShared ? SharedLockBit : 0));
  storeShared(State.LastSets, (keyOf(Outer, Entry.IsShared) << 32) | Entry.Set);
}

HeldLock *HeldLocks::findOlder(Address At) {
  for (HeldLock &Entry : entries().first(std::min(Named, Entries.size())))
    if (Entry.State->At == At)
      return &Entry;
  const uint32_t *Index = Deep.find(At);
  return Index ? &Entries[*Index] : nullptr;
}

void HeldLocks::removeSlowly(size_t Index) {
  Deep.erase(Entries[Index].State->At);
  Deep.erase(Entries.back().State->At);
  Entries.removeUnordered(Index);
  if (Index >= Named && Index < Entries.size())
    Deep[Entries[Index].State->At] = Index;
  for (; Index < std::min(Named, Entries.size()); ++Index)
    name(Entries[Index], Index ? Entries[Index - 1].Set : EmptyChain);
  if (Entries.size() > Named)
    Entries.back().Set = Entries[Named - 1].Set;
}

void HeldLocks::dropStaleSlowly(const Actor &Holder) {
  SeenLostHolds = loadShared(LostHolds);
  for (size_t Index = Entries.size(); Index--;) {
    LockState &State = *Entries[Index].State;
    if (Entries[Index].IsShared ? loadShared(State.IsUntracked)
                                : loadShared(State.Owner) != &Holder) {
      remove(Entries[Index]);
      State.drop();
    }
  }
}

} // namespace racewindow

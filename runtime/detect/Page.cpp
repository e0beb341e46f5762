#include "detect/Page.h"

namespace racewindow {

Region *Regions[RegionCount];

namespace {

/// One bit for each entry of Regions, which is too sparse to search.
Mask PresentRegions[RegionCount / 64];

/// The index of the first set bit from \p From on, or \p Limit.
size_t nextSetBit(const Mask *Words, size_t From, size_t Limit) {
  for (; From < Limit; From = roundUp(From + 1, 64))
    if (const Mask Rest = loadShared(Words[From / 64]) >> (From % 64))
      return std::min(Limit, From + std::countr_zero(Rest));
  return Limit;
}

void setBit(Mask *Words, size_t Index) {
  __atomic_fetch_or(&Words[Index / 64], Mask{1} << (Index % 64),
                    __ATOMIC_RELEASE);
}

} // namespace

Region &createRegion(Address At) {
  const size_t Index = (At >> Region::Shift) % RegionCount;
  auto *Fresh = static_cast<Region *>(mapMemory(sizeof(Region)));
  Region *Winner = nullptr;
  if (__atomic_compare_exchange_n(&Regions[Index], &Winner, Fresh, false,
                                  __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
    Winner = Fresh;
  else
    unmapMemory(Fresh, sizeof(Region));
  setBit(PresentRegions, Index);
  return *Winner;
}

void LockedPage::markUsed() {
  Held->IsUsed = true;
  setBit(Home->Used, Region::indexOf(Base));
}

void LockedPage::markUnused() {
  Held->IsUsed = false;
  const size_t Index = Region::indexOf(Base);
  __atomic_fetch_and(&Home->Used[Index / 64], ~(Mask{1} << (Index % 64)),
                     __ATOMIC_RELEASE);
}

Address nextUsedPage(Address At, Address End) {
  if (At >= End)
    return End;
  const size_t RegionLimit =
      std::min(RegionCount, ((End - 1) >> Region::Shift) + 1);
  for (size_t Index = At >> Region::Shift;; ++Index) {
    Index = nextSetBit(PresentRegions, Index, RegionLimit);
    if (Index == RegionLimit)
      return End;
    const Address Start = Index << Region::Shift;
    const size_t Limit =
        std::min(Region::PageCount, ((End - 1 - Start) >> PageShift) + 1);
    const size_t Found = nextSetBit(
        Regions[Index]->Used, At > Start ? Region::indexOf(At) : 0, Limit);
    if (Found < Limit)
      return Start + (Found << PageShift);
  }
}

} // namespace racewindow

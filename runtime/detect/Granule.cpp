#include "detect/Granule.h"

#include "support/SpinLock.h"

namespace racewindow {
namespace {

// A thread may be about to store into an array that is given back, so the
// memory is never used for anything else.
SpinLock SpareLock;
Immortal<std::array<Vector<Granule *>, std::bit_width(GranulesPerPage)>> Spare;

Vector<Granule *> &spareOf(unsigned Count) {
  return (*Spare)[std::countr_zero(Count)];
}

} // namespace

Granule *allocateGranules(unsigned Count) {
  const Guard Hold(SpareLock);
  if (spareOf(Count).empty())
    return static_cast<Granule *>(allocate(Count * sizeof(Granule)));
  Granule *Taken = spareOf(Count).back();
  spareOf(Count).pop();
  return Taken;
}

void deallocateGranules(Granule *Array, unsigned Count) {
  for (Granule &Each : std::span(Array, Count))
    Each.merge();
  const Guard Hold(SpareLock);
  spareOf(Count).push(Array);
}

bool Granule::admit(const Thread &T, AccessKind Kind, unsigned First,
                    unsigned Last) {
  const Epoch Write = Written.loadShared();
  if (Write.slot() != SplitSlot)
    return T.covers(Write) &&
           admitAfter(Write, T, Kind, QuartersOf[First][Last]);
  Granule *Parts = partsOf(Write);
  for (unsigned I = First >> Write.marks(); I <= Last >> Write.marks(); ++I)
    if (!Parts[I].admitPart(T, Kind))
      return false;
  return true;
}

void Granule::merge() {
  const Epoch Old = Written.loadShared();
  Written.storeShared(NeverCovered);
  if (Old.slot() == SplitSlot)
    deallocateGranules(partsOf(Old), GranuleSize >> Old.marks());
}

void Granule::split(unsigned PartSize) {
  const Epoch Old = Written.loadShared();
  const unsigned Shift = std::countr_zero(PartSize);
  const bool WasSplit = Old.slot() == SplitSlot;
  if (PartSize >= (WasSplit ? 1U << Old.marks() : GranuleSize))
    return;
  Granule *Parts = allocateGranules(GranuleSize >> Shift);
  for (unsigned I = 0; I < GranuleSize >> Shift; ++I) {
    const Granule &From =
        WasSplit ? partsOf(Old)[(I << Shift) >> Old.marks()] : *this;
    const Quarters Own = QuartersOf[I << Shift][((I + 1) << Shift) - 1];
    const Epoch Write = From.Written.loadShared();
    const Epoch Use = From.Used.loadShared();
    Parts[I] = {Write.unmarked().marked(Own & Write.marks() ? AllQuarters : 0),
                Use.unmarked().marked(Own & ~Use.marks() ? 0 : AllQuarters)};
  }
  Written.storeShared(splitInto(Parts, Shift));
  if (WasSplit)
    deallocateGranules(partsOf(Old), GranuleSize >> Old.marks());
}

} // namespace racewindow

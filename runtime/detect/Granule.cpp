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
  for (const Granule &Each : std::span(Array, Count))
    if (const Epoch Split = Each.Written.loadShared();
        Split.slot() == Granule::SplitSlot)
      deallocateGranules(Granule::partsOf(Split), GranuleSize >> Split.marks());
  const Guard Hold(SpareLock);
  spareOf(Count).push(Array);
}

bool Granule::admitParts(const Thread &T, AccessKind Kind, unsigned First,
                         unsigned Last) {
  bool IsAdmitted = true;
  forEachPart(First, Last, [&](Granule &Part, unsigned, unsigned) {
    IsAdmitted = IsAdmitted && Part.admitWhole(T, Kind, AllQuarters);
  });
  return IsAdmitted;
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
    const auto Inherit = [&](Epoch Whole) {
      return Epoch(Whole.slot(), Whole.time())
          .marked(Whole.marks() & Own ? AllQuarters : 0);
    };
    Parts[I] = {Inherit(From.Written.loadShared()),
                Inherit(From.Used.loadShared())};
  }
  Written.storeShared(splitInto(Parts, Shift));
  if (WasSplit)
    deallocateGranules(partsOf(Old), GranuleSize >> Old.marks());
}

} // namespace racewindow

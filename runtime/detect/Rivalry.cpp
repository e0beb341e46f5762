#include "detect/Rivalry.h"

#include "support/SpinLock.h"

#include <utility>

namespace racewindow {
namespace {

/// Clashes that are further apart cost too little to matter.
constexpr uint64_t CyclesPerClash = 4000;

/// A turn ends early once the rival stalls, or does less than both did.
constexpr uint64_t SliceCycles = 30'000;
constexpr unsigned SlicesPerTurn = 48;

constexpr uint8_t MaxPatience = 10;

} // namespace

void Rivalry::startSpell(const Rivalry &Other) {
  Rival = &Other;
  Start = {cycles(), Progress, loadShared(Other.Progress)};
}

void Rivalry::endSpell() {
  const Reading End = {cycles(), Progress, loadShared(Rival->Progress)};
  const uint64_t Length = End.Cycle - Start.Cycle;
  if (Length > std::exchange(Clashes, 0) * CyclesPerClash ||
      End.Theirs == Start.Theirs || loadShared(Rival->IsWaiting))
    return;
  const uint64_t ByBoth = (End.Own - Start.Own) + (End.Theirs - Start.Theirs);
  storeShared(IsWaiting, true);
  unsigned Slices = 0;
  for (uint64_t Theirs = End.Theirs; Slices < SlicesPerTurn; ++Slices) {
    spinFor(SliceCycles);
    const uint64_t Before = std::exchange(Theirs, loadShared(Rival->Progress));
    // The rival needs the first slice to fetch what this thread had.
    if (Theirs == Before ||
        (Theirs - End.Theirs) * Length <= ByBoth * Slices * SliceCycles)
      break;
  }
  storeShared(IsWaiting, false);
  if (Slices >= SlicesPerTurn / 2)
    Patience = 0;
  else
    Patience += Patience < MaxPatience;
}

} // namespace racewindow

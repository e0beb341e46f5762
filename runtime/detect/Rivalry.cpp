#include "detect/Rivalry.h"

#include "support/SpinLock.h"

#include <utility>

namespace racewindow {
namespace {

/// Clashes that are further apart cost too little to matter.
constexpr uint64_t CyclesPerClash = 4000;

/// A turn ends early at the first slice that the rival does not use well.
constexpr uint64_t SliceCycles = 30'000;
constexpr unsigned SlicesPerTurn = 24;

constexpr uint8_t MaxPatience = 10;

} // namespace

void Rivalry::startSpell(const Rivalry &Other) {
  Rival = &Other;
  StartCycle = cycles();
  StartProgress = Progress + loadShared(Other.Progress);
}

void Rivalry::endSpell() {
  const uint64_t Length = cycles() - StartCycle;
  if (Length > std::exchange(Clashes, 0) * CyclesPerClash ||
      loadShared(Rival->IsWaiting))
    return;
  uint64_t Theirs = loadShared(Rival->Progress);
  const uint64_t ByBoth = Progress + Theirs - StartProgress;
  storeShared(IsWaiting, true);
  unsigned Slices = 0;
  for (; Slices < SlicesPerTurn; ++Slices) {
    spinFor(SliceCycles);
    const uint64_t Before = std::exchange(Theirs, loadShared(Rival->Progress));
    if ((Theirs - Before) * Length <= ByBoth * SliceCycles)
      break;
  }
  storeShared(IsWaiting, false);
  if (Slices == SlicesPerTurn)
    Patience = 0;
  else if (Slices < 2)
    Patience += Patience < MaxPatience;
}

} // namespace racewindow

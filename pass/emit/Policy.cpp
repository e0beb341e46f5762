#include "emit/Policy.h"

using namespace llvm;

namespace racewindow {

// An inline probe takes about 65 bytes more than a call. Frequencies are
// estimated runs for each call of the function.

/// From here up a probe is always inline, and below the next never.
constexpr double HotFrequency = 4;
constexpr double ColdFrequency = 0.05;

/// In between, the most frequent are inline, as far as a budget goes that grows
/// with the function.
constexpr size_t BaseBudget = 3;
constexpr size_t InstructionsPerInlineProbe = 16;

void chooseInlineProbes(const Function &F, MutableArrayRef<Probe> Probes,
                        const BlockFrequencyInfo &Frequencies) {
  double Calls = Frequencies.getEntryFreq().getFrequency();
  SmallVector<std::pair<double, Probe *>> Ranked;
  for (Probe &Each : Probes)
    if (!Each.Bit.Word)
      Ranked.emplace_back(
          Frequencies.getBlockFreq(Each.At->getParent()).getFrequency() / Calls,
          &Each);
  sort(Ranked, [](auto &A, auto &B) {
    return std::pair(-A.first, A.second) < std::pair(-B.first, B.second);
  });

  bool IsRare = F.hasOptSize() || F.hasFnAttribute(Attribute::Cold) ||
                F.getSection() == ".text.startup";
  size_t Budget =
      IsRare
          ? 0
          : BaseBudget + (F.getInstructionCount() / InstructionsPerInlineProbe);
  for (auto [Rank, Entry] : enumerate(Ranked)) {
    auto [Frequency, Each] = Entry;
    Each->IsInline = Frequency >= HotFrequency ||
                     (Frequency >= ColdFrequency && Rank < Budget);
  }
}

} // namespace racewindow

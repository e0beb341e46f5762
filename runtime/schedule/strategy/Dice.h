#ifndef RACEWINDOW_SCHEDULE_STRATEGY_DICE_H
#define RACEWINDOW_SCHEDULE_STRATEGY_DICE_H

#include <cstdint>

namespace racewindow {

/// SplitMix64, so that a seed means the same with every standard library.
class Dice {
public:
  constexpr explicit Dice(uint64_t Seed) : State(Seed) {}

  constexpr uint64_t roll() {
    uint64_t Bits = State += 0x9e3779b97f4a7c15U;
    Bits = (Bits ^ (Bits >> 30)) * 0xbf58476d1ce4e5b9U;
    Bits = (Bits ^ (Bits >> 27)) * 0x94d049bb133111ebU;
    return Bits ^ (Bits >> 31);
  }
  constexpr uint64_t below(uint64_t Bound) {
    return (__uint128_t{roll()} * Bound) >> 64;
  }
  constexpr bool oneIn(uint64_t Bound) { return below(Bound) == 0; }

  template <typename Range> constexpr decltype(auto) among(Range &Items) {
    return Items[below(Items.size())];
  }

private:
  uint64_t State;
};

} // namespace racewindow

#endif

#ifndef RACEWINDOW_TOOLS_EXPLORE_SEARCH_PROFILE_H
#define RACEWINDOW_TOOLS_EXPLORE_SEARCH_PROFILE_H

#include "explore/Trial.h"
#include "schedule/strategy/Dice.h"

#include <set>
#include <string>

namespace racewindow::tool {

/// What the user asked for.
struct Settings {
  std::string Strategy = "auto";
  Rules Model;
  uint64_t Seed = 1;
  unsigned Shard = 0;
  unsigned ShardCount = 1;

  /// PCT's d, or 0 to try several.
  unsigned Depth = 0;
  uint32_t StepLimit = 2'000'000;
};

/// What all runs so far have shown of the program, for every search to use.
class Profile {
public:
  explicit Profile(const Settings &Given) : Chosen(Given) {}

  /// Returns true if the program now has more scheduling points, which makes
  /// all earlier scripts void.
  bool learn(const Run &Ended);

  /// Whether a run, not yet learned from, only served to tell how long runs
  /// are.
  bool isSizing(const Run &Ended) const;

  /// Fills in what a search leaves open. Each call draws a new seed.
  void complete(Trial &Next);

  /// Dice that no other shard, run or call has.
  Dice newDice() const {
    return Dice(
        mixHash(Chosen.Seed, (Draws++ * Chosen.ShardCount) + Chosen.Shard));
  }

  const Settings &Chosen;

  /// Races that are ignored or suppressed: scheduling points in every run.
  std::set<SiteId> RacySites;
  std::set<SiteId> CommunicatingSites;
  std::set<SiteId> InvertedSites;
  bool ReadsClock = false;
  bool OffersSignal = false;

  /// Racing accesses may have been merged, and so cannot all be told apart.
  bool HasMergedRaces = false;
  uint32_t MostTasks = 0;

  /// Whether its runs are so long that no search of its states would end.
  bool isLarge() const {
    return FirstLength > 2000 || (!FirstLength && CutCount == 1 && !HasCycles);
  }

private:
  uint32_t stepLimit() const;

  mutable uint64_t Draws = 0;
  uint32_t FirstLength = 0;
  uint32_t LongestLength = 0;
  uint64_t CutCount = 0;
  bool HasCycles = false;
};

/// What "verified" takes for granted, as lines for the user.
std::vector<std::string> assumptionsOf(const Profile &Known);

} // namespace racewindow::tool

#endif

// The half of a search that plans runs and learns from them. The half that
// decides within a run is a Strategy of the runtime.
#ifndef RACEWINDOW_TOOLS_EXPLORE_SEARCH_SEARCH_H
#define RACEWINDOW_TOOLS_EXPLORE_SEARCH_SEARCH_H

#include "explore/search/Profile.h"

#include "llvm/ADT/StringRef.h"

#include <functional>
#include <memory>
#include <optional>

namespace racewindow::tool {

class Search {
public:
  virtual ~Search() = default;

  /// Empty if there is nothing to try until a run that is under way has ended.
  /// With none under way, the search is over.
  virtual std::optional<Trial> next() = 0;

  /// Takes each run that this search asked for, unless it failed.
  virtual void learn(const Run &) {}

  /// Takes the first run of another search.
  virtual void observe(const Run &) {}

  /// Whether it has covered every behaviour of the program.
  virtual bool isComplete() const { return false; }

  /// Adds lines that tell the user what was covered.
  virtual void describe(std::vector<std::string> &) const {}
};

using SearchPointer = std::unique_ptr<Search>;

std::vector<llvm::StringRef> strategyNames();

/// The search that the settings name.
SearchPointer makeSearch(const Profile &Known);

SearchPointer makeRandom(const Profile &Known);
SearchPointer makePct(const Profile &Known);
SearchPointer makeSki(const Profile &Known);
SearchPointer makeSurw(const Profile &Known);
SearchPointer makeReadsFrom(const Profile &Known);
SearchPointer makeIcb(const Profile &Known);
SearchPointer makeRaceFuzzer(const Profile &Known);
SearchPointer makeSnowboard(const Profile &Known);
SearchPointer makeExhaustive(const Profile &Known);

/// Drives lock-order inversions towards their deadlock.
SearchPointer makeInversionChaser(const Profile &Known);

/// Tries every schedule of up to \p Length steps, the shortest first.
SearchPointer makeBreadthFirst(const Profile &Known, size_t Length);

/// Looks for livelock in a program whose clock keeps its states from repeating.
SearchPointer makeTimelessSearch(const Profile &Known);

/// Runs \p Inner, and looks for a fair cycle where its runs do not end.
SearchPointer withLivelockProbe(SearchPointer Inner);

struct Share {
  SearchPointer Member;

  /// Its part of the work, relative to the others', after so many of its runs.
  std::function<double(uint64_t Runs)> Weight;
};

/// Takes turns among searches, which start in the order given.
SearchPointer makePortfolio(std::vector<Share> Shares);

} // namespace racewindow::tool

#endif

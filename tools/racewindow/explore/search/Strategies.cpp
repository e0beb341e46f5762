// The values of --strategy.
#include "explore/search/Search.h"

#include "llvm/ADT/STLExtras.h"

namespace racewindow::tool {

static auto steady(double Weight) {
  return [=](uint64_t) { return Weight; };
}

static SearchPointer makeProof(const Profile &Known) {
  std::vector<Share> Shares;
  Shares.push_back({makeExhaustive(Known), steady(1)});
  Shares.push_back({makeTimelessSearch(Known), steady(1)});
  return makePortfolio(std::move(Shares));
}

static SearchPointer makeAuto(const Profile &Known) {
  const auto Brief = [](uint64_t Runs) { return Runs < 200 ? 1 : 0.25; };
  // The first unseen reads-from pairs are the likeliest bugs of all, so their
  // runs come next to free.
  const auto Eager = [](uint64_t Runs) { return Runs < 4 ? 1e9 : 3; };
  // A proof gets most of the work for as long as it looks within reach.
  const auto WhileSmall = [&Known](uint64_t Runs) {
    if (Known.isLarge())
      return 0.0;
    return Known.MostTasks > 8 || Runs > 50'000 ? 1.0 : Runs < 100 ? 4 : 12;
  };
  std::vector<Share> Shares;
  Shares.push_back({makeIcb(Known), Brief});
  Shares.push_back({makeReadsFrom(Known), Eager});
  Shares.push_back({makeSurw(Known), steady(1)});
  Shares.push_back({makePct(Known), steady(1.5)});
  Shares.push_back({makeInversionChaser(Known), Brief});
  if (Known.Chosen.Shard == 0) {
    Shares.push_back({makeExhaustive(Known), WhileSmall});
    Shares.push_back({makeTimelessSearch(Known), WhileSmall});
  }
  return makePortfolio(std::move(Shares));
}

namespace {

struct Row {
  llvm::StringRef Name;
  SearchPointer (*Make)(const Profile &Known);
};

constexpr Row Table[] = {
    {"auto", makeAuto},
    {"random", makeRandom},
    {"icb", makeIcb},
    {"pct", makePct},
    {"rff", makeReadsFrom},
    {"surw", makeSurw},
    {"ski", makeSki},
    {"racefuzzer", makeRaceFuzzer},
    {"snowboard", makeSnowboard},
    {"exhaustive", makeProof},
};

} // namespace

std::vector<llvm::StringRef> strategyNames() {
  std::vector<llvm::StringRef> Names;
  for (const Row &Each : Table)
    Names.push_back(Each.Name);
  return Names;
}

SearchPointer makeSearch(const Profile &Known) {
  const Row *Found = llvm::find_if(Table, [&](const Row &Each) {
    return Each.Name == Known.Chosen.Strategy;
  });
  return withLivelockProbe(Found->Make(Known));
}

} // namespace racewindow::tool

// The values of --strategy.
#include "explore/search/Search.h"

#include "llvm/ADT/STLExtras.h"

namespace racewindow::tool {

static void addProofs(const Profile &Known, std::vector<Share> &Shares) {
  Shares.push_back({makeExhaustive(Known), 6, 30'000});
  Shares.push_back({makeTimelessSearch(Known), 6, 30'000});
}

static SearchPointer makeProof(const Profile &Known) {
  std::vector<Share> Shares;
  addProofs(Known, Shares);
  return makePortfolio(std::move(Shares));
}

static SearchPointer makeAuto(const Profile &Known) {
  std::vector<Share> Shares;
  Shares.push_back({makeIcb(Known), 1, 200});
  Shares.push_back({makeReadsFrom(Known), 3});
  Shares.push_back({makeSurw(Known), 1});
  Shares.push_back({makePct(Known), 1.5});
  Shares.push_back({makeInversionChaser(Known), 1, 200});
  if (Known.Chosen.Shard == 0)
    addProofs(Known, Shares);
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

#include "choose/Grouping.h"

#include "abi/Abi.h"

using namespace llvm;

namespace racewindow {

/// Bounds the work that a miss does for one site.
constexpr size_t MaxMembers = 32;

static bool tryJoin(Site &Group, const Access &Next) {
  int64_t Begin = std::min(Group.Begin, Next.Offset);
  int64_t End = std::max(Group.End, Next.end());
  if (End - Begin > static_cast<int64_t>(abi::MaxSiteSpan) ||
      Group.Members.size() == MaxMembers)
    return false;
  Group.Members.push_back(Next);
  Group.Begin = Begin;
  Group.End = End;
  return true;
}

std::vector<Site> groupIntoSites(std::vector<Access> &Accesses,
                                 const Flow &Paths) {
  std::vector<Site> Sites;
  // For each origin, the latest sites that later accesses may still join.
  constexpr size_t MaxOpen = 16;
  DenseMap<const SCEV *, SmallVector<size_t, 2>> Open;
  auto Place = [&](const Access &Next) {
    if (Next.Origin) {
      auto &Candidates = Open[Next.Origin];
      for (size_t Index : reverse(Candidates))
        if (tryJoin(Sites[Index], Next))
          return;
      if (Candidates.size() == MaxOpen)
        Candidates.erase(Candidates.begin());
      Candidates.push_back(Sites.size());
    }
    Sites.push_back(siteOf(Next));
  };

  AccessesByPlace Places = indexByPlace(Accesses);
  SmallPtrSet<BasicBlock *, 32> Visited;
  for (BasicBlock *Block : Paths.blocks()) {
    Open.clear();
    while (Block && Visited.insert(Block).second) {
      for (Instruction &I : *Block) {
        for (const Access *Next : Places.lookup(&I))
          Place(*Next);
        if (!Open.empty() && !Paths.Sync.canCheckAhead(I))
          Open.clear();
      }
      Block = Open.empty() ? nullptr : Paths.nextSureBlock(*Block);
    }
  }
  return Sites;
}

} // namespace racewindow

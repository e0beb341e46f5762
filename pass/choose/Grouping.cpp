#include "choose/Grouping.h"

#include "abi/Abi.h"

#include "llvm/ADT/SetVector.h"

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

void groupIntoSites(ArrayRef<Access> Accesses, bool MayMerge,
                    const Synchronization &Sync, Plan &Chosen) {
  std::vector<Site> &Sites = Chosen.Sites;
  DenseMap<Instruction *, SmallVector<const Access *, 1>> AccessesAt;
  SmallSetVector<BasicBlock *, 16> Blocks;
  for (const Access &Each : Accesses) {
    AccessesAt[Each.At].push_back(&Each);
    Blocks.insert(Each.At->getParent());
  }

  // For each base, the latest sites that later accesses may still join.
  constexpr size_t MaxOpen = 16;
  DenseMap<Value *, SmallVector<size_t, 2>> Open;
  auto Place = [&](const Access &Next) {
    if (MayMerge && !Next.IsVolatile) {
      auto &Candidates = Open[Next.Base];
      for (size_t Index : reverse(Candidates))
        if (tryJoin(Sites[Index], Next))
          return;
      if (Candidates.size() == MaxOpen)
        Candidates.erase(Candidates.begin());
      Candidates.push_back(Sites.size());
    }
    Sites.push_back({{Next}, Next.Offset, Next.end()});
  };

  for (BasicBlock *Block : Blocks) {
    Open.clear();
    for (Instruction &I : *Block) {
      for (const Access *Next : AccessesAt.lookup(&I))
        Place(*Next);
      if (!Open.empty() && !Sync.canCheckAhead(I))
        Open.clear();
    }
  }
}

} // namespace racewindow

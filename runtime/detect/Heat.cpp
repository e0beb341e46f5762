#include "detect/Heat.h"

#include "support/SpinLock.h"
#include "support/Syscall.h"

namespace racewindow {

std::span<const SiteAccess> HotSites[TagCount];
uint16_t CallRuns[1U << 16];

namespace {

/// While the budget lasts, code stays cold this many times as long.
constexpr unsigned BudgetFactor = 32;

// The counts in this file tolerate lost updates.
uint64_t ExactBudget;
RW_THREAD_LOCAL uint64_t Drawn;

SpinLock TagsLock;
uint64_t NextTag = FirstSiteTag;
Immortal<Vector<std::pair<abi::Site *, uint64_t>>> Heated;
bool AreCallsCounted;

bool hasRunOften(uint16_t &Runs, uint64_t Checks) {
  const unsigned Count = loadShared(Runs);
  const unsigned Longest =
      std::min<unsigned>(BudgetFactor * Tuned.ColdRuns, HotRuns - 1);
  if (Count >= Longest ||
      (Count >= Tuned.ColdRuns && !spendExactBudget(Checks)))
    return true;
  storeShared(Runs, Count + 1);
  return false;
}

bool hasFreeTag() { return loadShared(NextTag) < TagCount; }

/// A site's module may have been unloaded.
bool isWritable(Address Page) {
  constexpr int PopulateWrite = 23; // MADV_POPULATE_WRITE, from Linux 5.14.
  return rawSyscall(SYS_madvise, Page, PageSize, PopulateWrite) == 0;
}

} // namespace

void turnHot(abi::Site &Site) {
  if (!hasFreeTag())
    return;
  const Guard Hold(TagsLock);
  if (isHot(Site) || !hasFreeTag())
    return;
  auto *Members = static_cast<SiteAccess *>(
      allocate(Site.MemberCount * sizeof(SiteAccess)));
  const uint64_t Tag = NextTag;
  storeShared(NextTag, Tag + 1);
  std::ranges::transform(membersOf(Site), Members, SiteAccess::of);
  HotSites[Tag] = {Members, Site.MemberCount};
  Heated->push({&Site, Tag});
  noteShape(Site);
  storeShared(Site.Word, Tag);
}

bool countRun(abi::Site &Site) {
  if (!hasRunOften(Site.Heat, 1))
    return false;
  if (mayTurnHot())
    turnHot(Site);
  return true;
}

bool countRun(Pc Caller, size_t Size) {
  uint16_t &Runs = CallRuns[static_cast<uint16_t>(Caller)];
  if (!hasRunOften(Runs, 1 + (Size / PageSize)))
    return false;
  if (mayTurnHot()) {
    storeShared(Runs, HotRuns);
    storeShared(AreCallsCounted, true);
  }
  return true;
}

bool hasExactBudget() { return loadShared(ExactBudget) != 0; }

bool spendExactBudget(uint64_t Checks) {
  // Threads draw a little at a time, so that they do not fight over the count.
  constexpr uint64_t Batch = 64;
  if (Drawn < Checks && hasExactBudget()) {
    const uint64_t Left = loadShared(ExactBudget);
    const uint64_t More = std::min(Left, std::max(Checks, Batch));
    storeShared(ExactBudget, Left - More);
    Drawn += More;
  }
  const uint64_t Spent = std::min(Drawn, Checks);
  Drawn -= Spent;
  return Spent != 0;
}

void coolDown() {
  Address Checked = 0;
  for (const auto &[Site, Tag] : *Heated) {
    const Address Page = pageBase(addressOf(Site));
    if (Page != Checked && isWritable(Page))
      Checked = Page;
    if (Page == Checked && Site->Word == Tag) {
      Site->Word = abi::ColdSiteWord;
      Site->Limit &= ~SiteFlags::All;
      Site->Heat = 0;
    }
  }
  Heated->reset();
  if (AreCallsCounted)
    for (uint16_t &Runs : CallRuns)
      if (Runs)
        Runs = 0;
  ExactBudget = Tuned.ExactBudget;
}

} // namespace racewindow

#include "sharing/FalseSharing.h"

#include "detect/Observer.h"
#include "detect/Scope.h"
#include "options/Options.h"
#include "report/Report.h"
#include "sharing/SharedBlock.h"
#include "support/HashMap.h"
#include "support/SpinLock.h"
#include "support/Syscall.h"
#include "support/Text.h"

#include <array>
#include <functional>

namespace racewindow {
namespace {

using BlockPage = std::array<SharedBlock, abi::PageSize / SharedBlockSize>;

/// A block that is worth reporting, and what lived there when it became so.
struct Suspect {
  const Contest *Evidence;
  Location Where;

  /// A child process leaves its parent's to the parent.
  long Process;
};

struct alignas(64) Shard {
  SpinLock Lock;
  HashMap<BlockPage *> Pages;
  Vector<Suspect> Suspects;
};

constexpr size_t ShardCount = 256;
Shard *Shards;

Address lowestByte(const Contest &Evidence) {
  Address Lowest = UINTPTR_MAX;
  for (const Event &Sample : Evidence.Samples)
    Lowest = std::min(Lowest, Sample.Access->At);
  return Lowest;
}

bool isSuspect(const SharedBlock &Block) {
  return Block.contest() && Block.contest()->isWorthReporting();
}

void notePiece(const Thread &T, Pc Site, const AccessInfo &Access) {
  const uint64_t PageNumber = Access.At / abi::PageSize;
  Shard &Home = Shards[PageNumber % ShardCount];
  const Guard Hold(Home.Lock);
  const bool IsFree = Access.Kind == AccessKind::Free;
  if (IsFree && !Home.Pages.find(PageNumber))
    return;
  BlockPage *&Blocks = Home.Pages[PageNumber];
  if (!Blocks)
    Blocks = create<BlockPage>();
  SharedBlock &Block = (*Blocks)[Access.At % abi::PageSize / SharedBlockSize];
  if (IsFree) {
    Block.forget(Access.At, Access.Size);
    return;
  }

  const bool WasSuspect = isSuspect(Block);
  Block.noteAccess(T, Site, Access);
  if (WasSuspect || !isSuspect(Block))
    return;
  const Contest *Evidence = Block.contest();
  Home.Suspects.push(
      {Evidence,
       Callbacks.Locate ? Callbacks.Locate(lowestByte(*Evidence)) : Location(),
       rawSyscall(SYS_getpid)});
}

void observe(Thread &T, const ObservedAccess &Access) {
  if (!Access.IsInstrumented && Access.Kind != AccessKind::Free)
    return;
  const Address End = Access.At + Access.Size;
  for (Address At = Access.At; At < End;) {
    const Address Next = std::min(End, roundUp(At + 1, SharedBlockSize));
    notePiece(T, Access.Site, {Access.Kind, At, Next - At});
    At = Next;
  }
}

__uint128_t observeAtomic(const AtomicOperation &Operation) {
  // Even a compare-exchange that fails takes the cache line for writing.
  const AccessKind Kind = Operation.Is == AtomicOperation::Type::Load
                              ? AccessKind::AtomicRead
                              : AccessKind::AtomicWrite;
  if (Operation.At) {
    const RuntimeScope Scope;
    if (!Scope.thread().IgnoredAccesses)
      observe(Scope.thread(), {Operation.Site, Operation.At,
                               Operation.Info.Size, Kind, true, false});
  }
  return performAtomic(Operation);
}

struct Ranked {
  uint64_t HandOvers;
  Finding Found;
};

Ranked describe(const Suspect &Block) {
  Ranked Entry = {Block.Evidence->HandOvers, {}};
  Finding &Found = Entry.Found;
  Found.Kind = FindingKind::FalseSharing;
  Found.At = lowestByte(*Block.Evidence);
  Found.Where = Block.Where;
  Found.Events.append(Block.Evidence->Samples);
  std::ranges::sort(Found.Events, {},
                    [](const Event &What) { return What.Access->At; });
  return Entry;
}

void reportSuspects() {
  const long Process = rawSyscall(SYS_getpid);
  Vector<Ranked> Ranking;
  for (Shard &Each : std::span(Shards, ShardCount)) {
    const Guard Hold(Each.Lock);
    for (const Suspect &Block : Each.Suspects)
      if (Block.Process == Process)
        Ranking.push(describe(Block));
  }
  std::ranges::sort(Ranking, std::greater(), &Ranked::HandOvers);

  for (auto &[HandOvers, Found] : Ranking) {
    Text Detail;
    Detail << "the block at " << Hex{Found.At & -SharedBlockSize}
           << " changed hands " << HandOvers
           << (HandOvers == 1 ? " time" : " times");
    Found.Detail = Detail.terminated();
    report(Found);
  }
}

} // namespace

void startFalseSharing() {
  if (!options().FalseSharing)
    return;
  Shards = static_cast<Shard *>(mapMemory(ShardCount * sizeof(Shard)));
  addObserver({observe, nullptr, observeAtomic, false});
  Hooks.BeforeExit = reportSuspects;
}

} // namespace racewindow

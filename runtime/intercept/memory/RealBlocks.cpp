#include "intercept/memory/RealBlocks.h"

#include "detect/Record.h"
#include "support/HashMap.h"
#include "support/SpinLock.h"

#include <array>

namespace racewindow {
namespace {

/// A BlockRecord without its start, which is its key.
struct LiveRecord {
  size_t Size = 0;
  StackId Stack = EmptyChain;
  ThreadNumber Owner = 0;

  BlockRecord at(Address Start) const { return {Start, Size, Stack, Owner}; }
};

struct FreedRecord {
  Address Start = 0;
  LiveRecord Was;
  Time FreedAt = 0;
};

constexpr unsigned FreedPerShard = 16;

struct alignas(64) Shard {
  SpinLock Lock;
  HashMap<LiveRecord> Live;
  FreedRecord *Freed = nullptr; ///< A ring, or null.
  size_t FreedCount = 0;
};

constexpr unsigned ShardBits = 6;
constinit Immortal<std::array<Shard, 1U << ShardBits>> Shards;

Shard &shardOf(Address Start) {
  return (*Shards)[scatter(Start) >> (64 - ShardBits)];
}

} // namespace

void addRealRecord(const BlockRecord &New) {
  Shard &Home = shardOf(New.Start);
  const Guard Hold(Home.Lock);
  Home.Live[New.Start] = {New.Size, New.Stack, New.Owner};
}

size_t recordedSize(Address Start, size_t Usable) {
  Shard &Home = shardOf(Start);
  const Guard Hold(Home.Lock);
  const LiveRecord *Record = Home.Live.find(Start);
  return Record ? std::min(Usable, Record->Size) : Usable;
}

size_t endRealRecord(const Thread &T, Address Start, size_t Usable) {
  Shard &Home = shardOf(Start);
  const Guard Hold(Home.Lock);
  const LiveRecord *Found = Home.Live.find(Start);
  if (!Found)
    return Usable;
  const LiveRecord Record = *Found;
  Home.Live.erase(Start);
  if (!Home.Freed)
    Home.Freed = static_cast<FreedRecord *>(
        allocate(FreedPerShard * sizeof(FreedRecord)));
  Home.Freed[Home.FreedCount++ % FreedPerShard] = {Start, Record, T.Now.time()};
  return std::min(Usable, Record.Size);
}

BlockRecord findRealBlock(Address At) {
  BlockRecord Best;
  Time BestUntil = 0;
  const auto Consider = [&](BlockRecord Candidate, Time Until) {
    if (Candidate.contains(At) && Until >= BestUntil) {
      Best = Candidate;
      BestUntil = Until;
    }
  };
  for (Shard &Each : *Shards) {
    const Guard Hold(Each.Lock);
    Each.Live.forEach([&](Address Start, LiveRecord Record) {
      Consider(Record.at(Start), MaxTime);
    });
    for (size_t I =
             Each.FreedCount - std::min<size_t>(Each.FreedCount, FreedPerShard);
         I < Each.FreedCount; ++I) {
      const FreedRecord &Old = Each.Freed[I % FreedPerShard];
      Consider(Old.Was.at(Old.Start), Old.FreedAt);
    }
  }
  return Best;
}

} // namespace racewindow

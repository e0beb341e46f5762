#include "intercept/io/Channels.h"

#include "detect/Scope.h"
#include "detect/Sync.h"
#include "options/Options.h"

#include <array>

namespace racewindow {
namespace {

struct Channel {
  SpinLock Lock;
  SyncClock Clock;
  Vector<ChannelId> Watched;
};

constexpr ChannelId PoolSize = 4096;
constexpr ChannelId FirstNamed = SignalChannel + 1;
constexpr ChannelId FirstNew = FirstNamed + PoolSize;

constinit Immortal<std::array<Channel, FirstNew + PoolSize>> Channels;
uint32_t NewCount;

/// Null if nothing is to be ordered.
Channel *find(ChannelId Id) {
  if (options().IoSync > 1)
    Id = CommonChannel;
  return Id != NoChannel && options().IoSync ? &(*Channels)[Id] : nullptr;
}

void acquireChannel(Thread &T, Channel &From) {
  if (From.Clock.isKnownTo(T.Clock))
    return;
  const Guard Hold(From.Lock);
  From.Clock.acquire(T);
}

/// NoChannel past the last.
ChannelId watchedBy(Channel &Watcher, size_t Index) {
  const Guard Hold(Watcher.Lock);
  return Index < Watcher.Watched.size() ? Watcher.Watched[Index] : NoChannel;
}

} // namespace

ChannelId channelNamed(uint64_t Space, uint64_t Number) {
  // The kernel counts upwards, so objects of about one age never collide.
  return FirstNamed + (((scatter(Space) >> 32) + Number) % PoolSize);
}

ChannelId newChannel() {
  return FirstNew +
         (__atomic_fetch_add(&NewCount, 1, __ATOMIC_RELAXED) % PoolSize);
}

void sendInto(ChannelId Id) {
  const RuntimeScope Scope;
  Channel *To = find(Id);
  if (!To)
    return;
  const Guard Hold(To->Lock);
  To->Clock.release(Scope.thread());
}

void receiveFrom(ChannelId Id) {
  const RuntimeScope Scope;
  Channel *From = find(Id);
  if (!From)
    return;
  acquireChannel(Scope.thread(), *From);
  size_t Index = 0;
  while (const ChannelId Other = watchedBy(*From, Index++))
    acquireChannel(Scope.thread(), (*Channels)[Other]);
}

void watchChannel(ChannelId Watcher, ChannelId Watched) {
  const RuntimeScope Scope;
  Channel &Own = (*Channels)[Watcher];
  const Guard Hold(Own.Lock);
  if (Watched != NoChannel &&
      std::ranges::find(Own.Watched, Watched) == Own.Watched.end())
    Own.Watched.push(Watched);
}

} // namespace racewindow

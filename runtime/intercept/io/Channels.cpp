#include "intercept/io/Channels.h"

#include "detect/Scope.h"
#include "detect/Sync.h"
#include "options/Options.h"

#include <array>

namespace racewindow {
namespace {

constexpr size_t SenderCount = 4;

struct Channel {
  SpinLock Lock;
  SyncClock Clock;
  Vector<ChannelId> Watched;
  Sender Senders[SenderCount];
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
  // These come first, so that the clock is no older than they are.
  Epoch Latest[SenderCount];
  for (size_t I = 0; I < SenderCount; ++I)
    Latest[I] = From.Senders[I].Latest.loadShared();
  if (!From.Clock.isKnownTo(T.Clock)) {
    const Guard Hold(From.Lock);
    From.Clock.acquire(T);
  }
  for (const Epoch Sent : Latest)
    if (!T.covers(Sent) && !T.IgnoredSync)
      learn(T, Sent);
}

[[gnu::noinline]] void sendUnderLock(Thread &T, Channel &To, Sender &Own) {
  const Guard Hold(To.Lock);
  const Epoch Now = T.Now;
  To.Clock.release(T);
  if (Own.Latest.time() && Own.Latest.slot() != Now.slot())
    return;
  storeShared(Own.LearnedAt, T.LearnedAt);
  Own.Latest.storeShared(Now);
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
  Thread &T = Scope.thread();
  Channel *To = find(Id);
  if (!To || T.IgnoredSync)
    return;
  Sender &Own = To->Senders[T.Now.slot() % SenderCount];
  if (Own.standsFor(T))
    Own.sendAgain(T);
  else
    sendUnderLock(T, *To, Own);
}

Sender *senderInto(ChannelId Id, const Thread &T) {
  Channel *To = find(Id);
  return To ? &To->Senders[T.Now.slot() % SenderCount] : nullptr;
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

// The happens-before edges that pass through the kernel: what is sent into a
// channel happens before whatever follows a later receipt from it. There are
// only so many, and two objects that share one merely order too much.
#ifndef RACEWINDOW_INTERCEPT_IO_CHANNELS_H
#define RACEWINDOW_INTERCEPT_IO_CHANNELS_H

#include "detect/Slot.h"

namespace racewindow {

using ChannelId = uint16_t;

/// Orders nothing.
constexpr ChannelId NoChannel = 0;

/// For sockets and terminals whose other end is unknown. It may be in this
/// process, or in another that relays to this one.
constexpr ChannelId CommonChannel = 1;

/// From the senders of signals to the readers of a signalfd.
constexpr ChannelId SignalChannel = 2;

/// The channel of an object that the kernel numbers, such as an inode.
ChannelId channelNamed(uint64_t Space, uint64_t Number);

ChannelId newChannel();

// These are called outside a RuntimeScope.
void sendInto(ChannelId Id);
void receiveFrom(ChannelId Id);

/// Lets a thread send again without a lock, as a stream does for each
/// character. It belongs for good to the first slot that sends through it.
struct Sender {
  /// All else that its thread then knew is in the channel's clock.
  Epoch Latest;
  Time LearnedAt = 0;

  RW_INLINE bool standsFor(const Thread &T) const {
    const Epoch Last = Latest.loadShared();
    return Last.time() && Last.slot() == T.Now.slot() &&
           loadShared(LearnedAt) == T.LearnedAt && !T.IgnoredSync;
  }

  /// Inside a RuntimeScope, and only if it stands for \p T.
  RW_INLINE void sendAgain(Thread &T) {
    Latest.storeShared(T.Now);
    tick(T);
  }
};

/// The one that may stand for \p T. Null if the channel orders nothing.
Sender *senderInto(ChannelId Id, const Thread &T);

/// Receiving from \p Watcher receives from \p Watched too, from now on.
void watchChannel(ChannelId Watcher, ChannelId Watched);

} // namespace racewindow

#endif

// The happens-before edges that synchronization objects carry.
#ifndef RACEWINDOW_DETECT_SYNC_H
#define RACEWINDOW_DETECT_SYNC_H

#include "detect/Thread.h"
#include "support/SpinLock.h"

namespace racewindow {

/// A clock that threads release into and acquire from. The caller keeps
/// concurrent calls apart.
class SyncClock {
public:
  /// What was released here happens before what \p T does next.
  void acquire(Thread &T) const;

  /// Adds all that \p T has done so far.
  void release(Thread &T);

  /// Like release, but drops what was here.
  void releaseAlone(Thread &T);

  /// Adds all that \p T had done at its last release fence, if any.
  void releaseFence(const Thread &T);

  void clear();

  /// For a new clock; see Vector::adopt.
  void adopt(std::span<Time> Memory) { Clock.adopt(Memory); }

  /// Adds a clock that is not some thread's current one.
  void add(const VectorClock &Other);

  /// Adds what was released here to such a clock.
  void addTo(VectorClock &Other) const;

  VectorClock clock() const {
    VectorClock Whole;
    addTo(Whole);
    return Whole;
  }

  /// Enough to tell what a thread has yet to learn. It may be taken during
  /// another thread's release, and is then torn.
  struct Glance {
    /// An epoch whose thread's clock then covered all that is here, or
    /// NeverCovered.
    Epoch Last;

    /// That thread has learned nothing since this time of its own. Whoever has
    /// heard from it since lacks nothing but Last.
    Time Unchanged;
  };
  RW_INLINE Glance glance() const {
    return {Last.loadShared(), loadShared(Unchanged)};
  }

  /// Copies a clock whose times lie in \p Memory, and fails for any other. Like
  /// a glance, the copy may be torn.
  bool copyIfWithin(const SyncClock &Other, std::span<const Time> Memory) {
    Last = Other.Last.loadShared();
    Unchanged = loadShared(Other.Unchanged);
    return Clock.copyIfWithin(Other.Clock, Memory);
  }

  /// Whether acquiring would teach \p Known nothing. May say no when in doubt.
  RW_INLINE bool isKnownTo(const VectorClock &Known) const {
    return Known.covers(Last.loadShared());
  }

private:
  /// Its entry for Last's thread may lag, so that a thread which releases again
  /// and again writes one word.
  VectorClock Clock;
  Epoch Last;
  Time Unchanged = 0;
};

/// What a higher layer keeps with a synchronization object.
struct SyncExtension {
  /// Called when the object's memory is reused or it is destroyed.
  void (*Dispose)(SyncExtension *Self);
};

/// The detector's side of a mutex, atomic variable or the like. It lasts until
/// its memory is allocated again, forgotten, or passed to destroySync.
struct alignas(64) SyncObject {
  union {
    Address At = 0;
    SyncObject *NextSpare;
  };
  SyncClock Clock;

  /// What stores have taken out of Clock, or null. An update that took no lock
  /// may have read a value that went with it.
  VectorClock *Dropped = nullptr;

  SyncExtension *Extension = nullptr;

  /// Odd while locked, and rises with each change. Atomic loads read it before
  /// and after, without locking.
  uint64_t Sequence = 0;

  RW_INLINE void lock() {
    if (__atomic_fetch_or(&Sequence, 1, __ATOMIC_ACQUIRE) & 1) [[unlikely]]
      lockContended();
  }
  RW_INLINE void unlock() { storeShared(Sequence, Sequence + 1); }
  RW_INLINE void unlockUnchanged() { storeShared(Sequence, Sequence - 1); }

  /// Each life of the object starts at a multiple of this Sequence.
  static constexpr uint64_t LifeSpan = uint64_t{1} << 16;
  uint64_t changes() const { return loadShared(Sequence) % LifeSpan / 2; }

private:
  void lockContended();
};

/// These lock the object named \p At and pass on to its clock.
void acquire(Thread &T, Address At);
void release(Thread &T, Address At);

} // namespace racewindow

#endif

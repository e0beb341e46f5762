// The state that outlives a thread and passes to the next one with its SlotId:
// the log, the gates and the clock. Time in a slot never restarts.
#ifndef RACEWINDOW_DETECT_SLOT_H
#define RACEWINDOW_DETECT_SLOT_H

#include "detect/Log.h"
#include "detect/Rivalry.h"
#include "detect/Scope.h"
#include "detect/Sync.h"
#include "support/SpinLock.h"

namespace racewindow {

struct ChunkIndex;

/// A state whose gates never open and whose log holds one run.
struct ClosedState {
  uint64_t Ring[abi::RingSlack];
  FastState State;
  abi::Gate Only;

  constexpr explicit ClosedState(uint64_t *Frames)
      : Ring(), State{0, 0, 0, 0, 0, Frames, 0, abi::RingSlack, 0, nullptr},
        Only() {}
};

/// Bytes of one block that the thread has recorded exactly at one time.
struct RecentAccess {
  Address Block;
  uint64_t Stamp; ///< The thread's time plus its slot's Erasures.
  Mask Bytes[4];  ///< By kind, up to AtomicWrite.
};

/// A race that was found under a page's lock and is reported after it.
struct PendingRace {
  Record Earlier;
  Address At;   ///< The first byte in dispute.
  Extent Known; ///< The earlier access's bytes around it.
};

/// For choices that affect only speed, where a counter would fall into step
/// with the program's loops.
class CoinTosses {
public:
  /// True once in 2 to the power of \p Count, which is from 1 to 32.
  bool allHeads(unsigned Count) {
    State = (State * 0x9e3779b97f4a7c15U) + 1;
    return !(State >> (64 - Count));
  }

private:
  uint64_t State = 1;
};

struct Incarnation {
  Time Start;
  ThreadInfo Info;
};

struct Slot {
  FastState *Log = nullptr;
  uint64_t DiscardedAt = 0; ///< The position when the tables were last emptied.

  CoinTosses Coins;
  alignas(64) Rivalry Rivals;

  RecentAccess Recent[64] = {};

  /// Rises when an allocation erases a record that Recent may rely on.
  uint64_t Erasures = 0;

  Vector<PendingRace> Races;

  /// Where a load copies a clock to, so that it need not lock the original.
  SyncClock Copied;

  SyncObject *SpareSyncs = nullptr;
  uint32_t SpareSyncCount = 0;

  /// Stands in for Log in signal handlers and while accesses are ignored.
  ClosedState Closed{nullptr};

  /// Of all logs, by this thread, since its last check of a shared page began.
  uint64_t WordsSearched = 0;

  SpinLock IndexLock;
  ChunkIndex *Index = nullptr;

  /// The threads that have had this slot, oldest first.
  Vector<Incarnation> Past;

  Thread Occupant;
};

[[gnu::visibility("hidden")]] extern Slot *Slots[];

RW_INLINE Slot &slotAt(SlotId Id) { return *loadShared(Slots[Id]); }

/// The thread that had the epoch's slot at its time.
ThreadInfo threadAt(Epoch When);

[[noreturn]] void stopAtMaxTime();

/// Moves the time of \p T, the current thread or one not running, forward.
RW_INLINE void advanceTime(Thread &T, Time To) {
  if (To >= MaxTime) [[unlikely]]
    stopAtMaxTime();
  const SlotId Id = T.Now.slot();
  T.Now = Epoch(Id, To);
  T.Clock.set(Id, To);
  // The log then keeps an older time, which can hide a race but not invent one.
  if (ThisHost.HandlerDepth && &T == ThisHost.Current) [[unlikely]]
    return;
  FastState &Log = *T.Home->Log;
  append(Log, logWord(Log.Time, TimeTag));
  storeShared(Log.Time, To);
}

RW_INLINE void tick(Thread &T) { advanceTime(T, T.Now.time() + 1); }

/// Called after the clock of \p T has learned of times up to \p Latest.
RW_INLINE void noteLearning(Thread &T, Time Latest) {
  if (Latest >= T.Now.time())
    advanceTime(T, Latest + 1);
  T.LearnedAt = T.Now.time();
}

RW_INLINE void learn(Thread &T, const VectorClock &Other) {
  if (const Time Latest = T.Clock.join(Other))
    noteLearning(T, Latest);
}

/// \p News is not covered, but all else that its thread knew is.
RW_INLINE void learn(Thread &T, Epoch News) {
  T.Clock.set(News.slot(), News.time());
  noteLearning(T, News.time());
}

/// Records the locks that the current thread holds from here on.
RW_INLINE void setHeldLocks(Thread &T, LockSetId Locks) {
  const uint64_t Old = std::exchange(T.Locks, Locks);
  if (!ThisHost.HandlerDepth)
    append(*T.Home->Log, logWord((Old << ChainIdBits) | Locks, LocksTag));
}

/// Points __racewindow_state at the log or the closed state, as is due.
void selectState(Thread &T);

/// The state of system threads that have no Thread.
[[gnu::visibility("hidden")]] extern ClosedState UnknownState;

} // namespace racewindow

#endif

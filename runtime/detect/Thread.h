// A thread as the detector sees it: a system thread or a fiber. What takes
// a Thread is called inside a RuntimeScope, but for the filters that need no
// lock.
#ifndef RACEWINDOW_DETECT_THREAD_H
#define RACEWINDOW_DETECT_THREAD_H

#include "abi/Abi.h"
#include "detect/AtomicMemo.h"
#include "detect/VectorClock.h"
#include "report/Finding.h"

namespace racewindow {

struct Slot;

/// Lives in zeroed memory that costs nothing until it is touched.
struct Thread {
  /// Like Clock.covers, and quicker.
  RW_INLINE bool covers(Epoch Other) const {
    return Times[Other.slot()] >= Other.time();
  }

  /// Its own entry is the thread's current time. It is never assigned or
  /// cleared.
  VectorClock Clock;
  Epoch Now;

  /// Its own time when Clock last learned of another thread.
  Time LearnedAt = 0;

  /// What an acquire fence would acquire, and what the last release fence
  /// released.
  VectorClock Observed;
  VectorClock Fenced;
  Epoch FencedAt;

  LockSetId Locks = EmptyChain;

  /// While these are above zero, accesses or synchronization go unseen. The
  /// first changes through ignoreAccesses alone.
  uint32_t IgnoredAccesses = 0;
  uint32_t IgnoredSync = 0;

  Slot *Home = nullptr;
  ThreadInfo Info;

  AtomicMemos Memos;

  /// The memory of Clock, with room for every slot.
  Time Times[size_t{1} << SlotBits];
};

/// The thread whose log this is. Only for a state that is logging.
RW_INLINE Thread &ownerOf(const abi::FastState &State) {
  return *static_cast<Thread *>(State.Owner);
}

/// A thread that has not started. All that \p Parent has done happens before
/// it. Without a parent it is ordered after nothing.
Thread &createThread(Thread *Parent, StackId CreatedAt);

/// Makes the calling system thread act as \p T, at its start or a fiber switch.
/// This orders nothing.
void switchToThread(Thread &T);

/// The calling system thread is about to end: whatever it still does goes
/// unseen. Call it last in a RuntimeScope.
void leaveSystemThread();

/// All that \p Ended did happens before what \p Joiner does next.
void joinThread(Thread &Joiner, Thread &Ended);

/// \p T will never run or be joined again. What it did can still race.
void retireThread(Thread &T);

void nameThread(Thread &T, const char *Name);

/// Stops (+1) or resumes (-1) the checking of the current thread's accesses.
void ignoreAccesses(Thread &T, int Change);

} // namespace racewindow

#endif

#ifndef RACEWINDOW_LOCKS_LOCKSTATE_H
#define RACEWINDOW_LOCKS_LOCKSTATE_H

#include "locks/Extension.h"

namespace racewindow {

struct Actor;
struct OrderNode;

/// What is known of one mutex, spin lock or rwlock. Unless a field says
/// otherwise, the program's lock itself keeps its users apart.
struct LockState : Extension<LockState> {
  explicit LockState(Address Name);
  ~LockState();

  /// Takes the lock from its owner without touching the owner's list. The entry
  /// there keeps a hold until the owner sees that LostHolds has changed.
  void disown();

  /// From here on, nobody is taken to hold it for reading or to wait for it.
  void stopTracking();

  void onDisposal();

  /// Set when it is gone, and once one thread has unlocked it for another.
  bool IsUntracked = false;

  /// Another process may unlock it.
  bool IsProcessShared = false;

  /// The flags of __tsan_mutex_create.
  uint16_t Annotations = 0;

  /// Differs between locks that share an address in turn, and looks random.
  uint64_t Id;

  /// When its first user took it.
  Epoch FirstUse;

  /// The last set of held locks that it was added to, and the result, in one
  /// word because readers share it.
  uint64_t LastSets = UINT64_MAX;

  /// Null until it is nested with another lock. Guarded by the order graph.
  OrderNode *Node = nullptr;

  /// Null unless it is held exclusively. Other threads peek at it. Only the
  /// cache line that starts here has to follow the lock from core to core.
  alignas(64) Actor *Owner = nullptr;
  SyncClock Writes;

  /// These are guarded by ReaderLock. The clock is null until a reader leaves.
  SyncClock *Reads = nullptr;
  uint32_t ReaderCount = 0;
  SpinLock ReaderLock;
};
static_assert(sizeof(LockState) == 128);

/// Rises whenever an entry in some list of held locks goes stale.
[[gnu::visibility("hidden")]] extern uint32_t LostHolds;

} // namespace racewindow

#endif

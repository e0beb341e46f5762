// Lets a higher layer follow every access: the window rule, traces, the
// scheduler. While there is an observer no gate opens, so a run without one
// pays nothing.
#ifndef RACEWINDOW_DETECT_OBSERVER_H
#define RACEWINDOW_DETECT_OBSERVER_H

#include "detect/Thread.h"

namespace racewindow {

struct ObservedAccess {
  Pc Site;
  Address At;
  size_t Size;
  AccessKind Kind;

  /// Made by a load, store or memory intrinsic of instrumented code, as opposed
  /// to an interceptor.
  bool IsInstrumented;

  /// It stands for several accesses of the source program.
  bool IsMerged;
};

/// One atomic operation, or a fence if At is 0.
struct AtomicOperation {
  enum class Type : uint8_t { Load, Store, Update, CompareExchange, Fence };

  Type Is;
  abi::AtomicInfo Info;
  Pc Site;
  Address At;
  __uint128_t Value;
  __uint128_t Expected;
};

/// Checks the operation, carries it out with its happens-before edges, and
/// returns the value found. Called outside a RuntimeScope.
__uint128_t performAtomic(const AtomicOperation &Operation);

/// Any member may be null. Vector registers are saved around each call.
struct Observer {
  /// Before each access is checked. It is inside a RuntimeScope with no lock
  /// held, and is not called for the access of an AtomicOperation.
  void (*BeforeAccess)(Thread &T, const ObservedAccess &Access);

  /// An access met another thread's conflicting access to the same bytes,
  /// ordered or not. Called with a lock of the detector held.
  void (*OnCommunication)(Thread &T, Address At, Pc Site, Pc EarlierSite);

  /// Called outside a RuntimeScope in place of performAtomic.
  __uint128_t (*RunAtomic)(const AtomicOperation &Operation);

  /// Keeps the detector from checking accesses.
  bool ReplacesDetector;
};

/// Called at start-up, before any instrumented code runs. At most one observer
/// has RunAtomic.
void addObserver(const Observer &New);

} // namespace racewindow

#endif

// The boundary between the program and the runtime on one system thread.
#ifndef RACEWINDOW_DETECT_SCOPE_H
#define RACEWINDOW_DETECT_SCOPE_H

#include "detect/Thread.h"
#include "detect/Vectors.h"

RW_EXPORT RW_THREAD_LOCAL racewindow::abi::FastState *__racewindow_state;

namespace racewindow {

/// The runtime's state for one system thread.
struct Host {
  /// Above zero inside the runtime, and for good once the thread has left.
  uint32_t Busy;

  /// Set by a signal handler that found the thread busy; the outermost scope
  /// clears it and calls Callbacks.OnDeferredSignal as it ends.
  bool HasDeferredSignal;

  /// How many signal handlers are running.
  uint32_t HandlerDepth;

  /// Null until the thread's first scope.
  Thread *Current;
};

[[gnu::visibility("hidden")]] extern RW_THREAD_LOCAL Host ThisHost;

/// What the detector asks of the layers above it. Set at start-up.
struct DetectorCallbacks {
  /// Runs inside the first scope of a thread that nobody announced with
  /// switchToThread, the main thread included. It must call switchToThread.
  void (*OnUnknownThread)();

  /// Runs outside any scope.
  void (*OnDeferredSignal)();

  /// Says what lives at an address, for a report.
  Location (*Locate)(Address At);
};

[[gnu::visibility("hidden")]] extern DetectorCallbacks Callbacks;

/// Whether an interceptor should do nothing but the real call: the runtime
/// itself made the call, or the thread has left.
RW_INLINE bool isPassingThrough() { return ThisHost.Busy != 0; }

/// Marks the runtime's own work. Signals are deferred and a fork waits until it
/// ends, so it must not enclose a call that blocks or that runs the program's
/// code. Scopes nest.
class RuntimeScope {
public:
  RW_INLINE RuntimeScope() {
    ++ThisHost.Busy;
    compilerBarrier();
    if (!ThisHost.Current || loadShared(IsWorldStopped)) [[unlikely]]
      enterSlowly();
  }
  RW_INLINE ~RuntimeScope() {
    compilerBarrier();
    --ThisHost.Busy;
    compilerBarrier();
    if (ThisHost.HasDeferredSignal) [[unlikely]]
      leaveSlowly();
  }
  RuntimeScope(const RuntimeScope &) = delete;
  RuntimeScope &operator=(const RuntimeScope &) = delete;

  // NOLINTNEXTLINE(readability-convert-member-functions-to-static)
  RW_INLINE Thread &thread() const { return *ThisHost.Current; }

  /// For fork: waits until no other thread is inside a scope, so that none
  /// holds a lock of the runtime, and keeps them out. Called outside a scope.
  static void stopWorld();
  static void resumeWorld();
  static void resumeWorldInChild();

private:
  static void enterSlowly();
  static void leaveSlowly();

  [[gnu::visibility("hidden")]] static bool IsWorldStopped;
};

/// Brackets a signal handler of the program, outside any scope. The handler's
/// accesses are checked exactly and stay out of the log, whose index the
/// interrupted code may hold in a register.
void enterSignalHandler();
void leaveSignalHandler(bool IsByJump);

} // namespace racewindow

#endif

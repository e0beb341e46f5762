// The life of a system thread, and the list of those that exist.
#ifndef RACEWINDOW_INTERCEPT_THREADS_SYSTEMTHREAD_H
#define RACEWINDOW_INTERCEPT_THREADS_SYSTEMTHREAD_H

#include "locks/Actor.h"

#include <optional>
#include <pthread.h>

namespace racewindow {

struct Task;

struct SystemThread {
  /// What it acts as when it runs no fiber.
  Actor *Own = nullptr;

  void *(*Routine)(void *) = nullptr;
  void *Argument = nullptr;

  /// Null in a live run.
  Task *Scheduled = nullptr;

  /// What it starts with, if its creator had to block signals.
  std::optional<uint64_t> SignalMask;

  /// The rest is guarded by the list's lock. The thread has a hold while it
  /// runs, and so has whoever may still join it.
  uint32_t Holds = 1;
  bool IsJoinable = false;
  pthread_t Handle = 0;

  /// The block with its stack and static TLS, while it runs.
  Address BlockStart = 0;
  size_t BlockSize = 0;
};

/// All that follows is called inside a RuntimeScope, unless it says otherwise.

/// The caller gets a hold.
SystemThread &announceThread(Actor &Own, bool IsJoinable);

/// Both the creator and the thread call this, since either may be the first to
/// pass the handle on. Only the first reads \p Handle: once the thread runs, it
/// may free its creator's copy.
void listThread(SystemThread &Listed, const pthread_t *Handle);

/// The thread's first step, outside any scope.
void beginThread(SystemThread &Self);

/// Runs in each thread's first scope. One that was not announced is the main
/// thread, or one that libc started by itself.
void adoptThread();

/// What \p A has done happens before every thread that libc starts later, as it
/// does to notify of a timer or of asynchronous I/O.
void releaseToAdoptedThreads(Actor &A);

/// Null if unknown. Otherwise the caller gets a hold.
SystemThread *findThread(pthread_t Handle);
void dropThread(SystemThread &Held);

/// It has been joined or detached.
void noteUnjoinable(SystemThread &Held);

/// Undoes announceThread, but for the caller's hold.
void cancelAnnouncement(SystemThread &NeverStarted);

/// Finds the stack or static TLS around \p At, for a report.
bool locateInThreads(Address At, Location &Found);

/// In the child of a fork: all that the vanished threads did is in the past.
void forgetOtherThreads();

/// Set once nothing that this thread does is seen any more, and in the child of
/// a vfork. Its signals cannot wait for a scope to end.
[[gnu::visibility("hidden")]] extern RW_THREAD_LOCAL bool IsUnseen;

} // namespace racewindow

#endif

// A finding as data. Those who find fill it in; only this folder words it.
#ifndef RACEWINDOW_REPORT_FINDING_H
#define RACEWINDOW_REPORT_FINDING_H

#include "support/AccessKind.h"
#include "support/Chain.h"

#include <optional>

namespace racewindow {

enum class FindingKind : uint8_t {
  DataRace,
  UseAfterFree,
  Deadlock,
  LockOrderInversion,
  MutexMisuse,
  FalseSharing,
  AssertionFailure,
  Crash,
  Livelock,
  MutualExclusionViolation,
  InvariantViolation,
};

/// The main thread is 0, and the others count from 1 in order of creation.
using ThreadNumber = uint32_t;
constexpr ThreadNumber UnknownThread = UINT32_MAX;

struct ThreadInfo {
  ThreadNumber Number = UnknownThread;
  ThreadNumber Creator = UnknownThread;
  StackId CreatedAt = EmptyChain;
  char Name[36] = {};
};

struct AccessInfo {
  AccessKind Kind = AccessKind::Read;
  Address At = 0;
  size_t Size = 0;
};

/// What one thread did: one side of a race, one edge of a cycle, and so on.
struct Event {
  ThreadInfo Thread;
  StackId Stack = EmptyChain;
  LockSetId Locks = EmptyChain;
  std::optional<AccessInfo> Access;

  /// For an event that is not an access: words that follow the thread's name,
  /// such as "waits for mutex", and the object that they are about, if any.
  const char *Action = nullptr;
  Address Object = 0;

  /// For a wait, the thread that has to act first.
  ThreadNumber WaitsFor = UnknownThread;
};

/// What lives at an address. Globals are left Unknown, for the symbolizer.
struct Location {
  enum class Type : uint8_t { Unknown, Heap, Stack, ThreadLocal, Descriptor };

  Type Is = Type::Unknown;
  Address Start = 0; ///< For a file descriptor, its number.
  size_t Size = 0;
  ThreadInfo Owner;
  StackId CreatedAt = EmptyChain;
};

struct Finding {
  FindingKind Kind = FindingKind::DataRace;

  /// The cause in a few words, where the kind does not say it all.
  const char *Detail = nullptr;

  /// The event that revealed the finding comes first.
  Vector<Event> Events;

  /// The first byte in dispute, or the object misused; 0 if there is none.
  Address At = 0;
  Location Where;
};

/// One step of the schedule that led to a finding.
struct ScheduleStep {
  ThreadNumber Thread = UnknownThread;
  StackId Stack = EmptyChain;

  /// As in Event.
  const char *Action = nullptr;
  Address Object = 0;

  /// The thread of the step before could have gone on.
  bool IsPreemption = false;

  /// The steps from here on repeat for ever.
  bool StartsCycle = false;
};

} // namespace racewindow

#endif

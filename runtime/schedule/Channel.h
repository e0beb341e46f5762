// The memory that `racewindow explore` shares with the program. The tool fills
// in a plan, the runtime carries out one run and fills in the rest. Both also
// hold a socket, over which a fork server sends the wait status of each run and
// receives one byte to start the next.
#ifndef RACEWINDOW_SCHEDULE_CHANNEL_H
#define RACEWINDOW_SCHEDULE_CHANNEL_H

#include "schedule/Plan.h"
#include "support/AccessKind.h"

#include <algorithm>
#include <span>

namespace racewindow {

/// Holds "MEMORY,SOCKET", two descriptors.
constexpr char ChannelVariable[] = "RACEWINDOW_CHANNEL";

/// Raised with every change to what this file and those it includes lay out.
constexpr uint32_t ChannelVersion = 1;

constexpr uint32_t MaxSteps = 1U << 24;

/// One decision of a run.
struct TraceEntry {
  Option Taken;

  /// The hash of the state in which it was made.
  uint64_t State;

  /// Where its options end in SharedChannel::Options; they start where the
  /// previous record's end.
  uint32_t OptionsEnd;
};

struct TracedAccess {
  SiteId Site;
  Address At;

  /// The first bytes: as read, or as the next scheduling point found them.
  uint64_t Value;
  uint32_t Size;
  TaskId Task;

  /// How many decisions came before it.
  uint32_t Time;
  AccessKind Kind;

  /// On the stack or in the TLS of its own thread.
  bool IsLocal;
};

struct LearnedSite {
  enum class Type : uint8_t {
    Racy,
    Communicating,
    Inverted,
    BackOff, ///< Of std::lock. Site is the step's context.
  };

  SiteId Site;
  Type Is;
};

enum class RunEnd : uint8_t {
  Exited,    ///< Or died: the wait status tells.
  Finding,   ///< Of FindingKind Kind, at Site.
  Cut,       ///< At the step limit. The last record's choice was not taken.
  Abandoned, ///< It has learned something that makes it pointless.
  Diverged,  ///< From the script.
  Refused,   ///< The program does what the scheduler cannot model; see Message.
};

struct Result {
  RunEnd Is = RunEnd::Exited;
  uint8_t Kind = 0;

  /// Some behaviour was left out, for fairness or for lack of room.
  bool IsPruned = false;
  bool ReadsClock = false;
  bool HasInvariants = false;

  /// The pass merged accesses that are, or could become, scheduling points.
  bool HasMergedPoints = false;
  bool OffersSignal = false;

  /// RaceFuzzer brought its two accesses together.
  bool HasMet = false;

  /// How many tests racewindow_run_tests was given.
  uint32_t SuiteSize = 0;
  uint32_t TaskCount = 0;
  SiteId Site = 0;

  /// Of the choices made and the steps they led to.
  uint64_t Checksum = 0;

  /// For the tool's watchdog: rises while the run gets on.
  uint64_t Heartbeat = 0;
  bool MayAwaitSymbolizer = false;
  TaskId RunningTask = 0;
  int32_t RunningSystemThread = 0;
};

template <typename T, size_t Capacity> struct SharedList {
  uint32_t Count;
  T Items[Capacity];

  std::span<const T> view() const {
    return {Items, std::min<size_t>(Count, Capacity)};
  }

  /// These return false if there is no room.
  bool push(const T &Item) {
    if (Count >= Capacity)
      return false;
    Items[Count++] = Item;
    return true;
  }
  bool assign(std::span<const T> New) {
    Count = std::min(New.size(), Capacity);
    std::copy_n(New.begin(), Count, Items);
    return Count == New.size();
  }
};

/// Mapped from a sparse file: only the parts in use cost memory.
struct SharedChannel {
  uint32_t ToolVersion;

  /// 0 until a runtime has attached.
  uint32_t RuntimeVersion;
  bool HasInstrumentedCode;

  Plan Planned;
  Result Outcome;
  char Message[256];

  SharedList<Constraint, 16> Constraints;

  /// For SURW, by thread: its expected accesses to the target.
  SharedList<uint32_t, 1U << 16> Weights;

  /// Sorted. The plain accesses that are scheduling points.
  SharedList<SiteId, 1U << 18> Points;

  /// Sorted. The sites or contexts that the strategy aims at.
  SharedList<uint64_t, 1U << 18> Marks;
  SharedList<Choice, MaxSteps> Script;

  SharedList<TraceEntry, MaxSteps + 1> Trace;
  SharedList<Option, 1U << 22> Options;
  SharedList<TracedAccess, 1U << 21> Accesses;
  SharedList<LearnedSite, 1U << 18> Learned;

  void clearRun() {
    Outcome = {};
    Trace.Count = Options.Count = Accesses.Count = Learned.Count = 0;
  }
};

} // namespace racewindow

#endif

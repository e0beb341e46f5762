// Follows who uses which bytes of one cache line.
#ifndef RACEWINDOW_SHARING_SHAREDBLOCK_H
#define RACEWINDOW_SHARING_SHAREDBLOCK_H

#include "detect/Thread.h"

namespace racewindow {

constexpr size_t SharedBlockSize = 64;

/// The evidence against a block. It outlives the threads and objects that it
/// names.
struct Contest {
  /// Between threads that shared no byte, one of which wrote.
  uint64_t HandOvers = 0;

  /// Two such threads were both busy with the block and nothing ordered them.
  /// Given a core each they would fight, even if this run took them in turn.
  bool HasBusyRivals = false;

  /// One access for each of the first few rivals.
  Vector<Event> Samples;

  bool isWorthReporting() const;
};

/// Not thread-safe. All zero is unused.
class SharedBlock {
public:
  /// \p Access lies within the block.
  void noteAccess(const Thread &T, Pc Site, const AccessInfo &Access);

  /// These bytes, within the block, no longer hold the same object.
  void forget(Address At, size_t Size);

  /// Null until the block has rivals.
  const Contest *contest() const { return Evidence; }

private:
  struct Bytes {
    uint64_t Touched = 0;
    uint64_t Written = 0;
  };

  /// One thread's use of the block. Only its latest accesses count, so that
  /// initializing a neighbour's bytes does not pass for sharing them.
  struct Party {
    ThreadNumber Number = UnknownThread;
    bool TookOverUnordered = false;
    Epoch LastAccess;
    uint64_t Accesses = 0;
    Bytes ThisRound;
    Bytes LastRound;
    Event *Sample = nullptr;

    Bytes recent() const;
    bool isRivalOf(const Party &Other) const;
    void sample(const Thread &T, Pc Site, const AccessInfo &Access);
  };

  /// Returns whether the block changed hands.
  bool moveToFront(const Thread &T);

  Contest &accuseFirstTwo();

  /// The latest user comes first.
  Vector<Party> Parties;
  Contest *Evidence = nullptr;
};

} // namespace racewindow

#endif

// A naive checker: a vector clock for each thread, and every access kept.
#ifndef RACEWINDOW_TEST_DIFFERENTIAL_ORACLE_H
#define RACEWINDOW_TEST_DIFFERENTIAL_ORACLE_H

#include "Step.h"

#include <array>
#include <map>
#include <optional>
#include <ostream>

namespace racewindow::test {

/// A race as the detector states it.
struct Claim {
  Touch Current;
  unsigned Byte;
  unsigned EarlierCode;
  AccessKind EarlierKind;
};

class Oracle {
public:
  Oracle();

  /// Whether an access of the step would race or follow a free, leaving aside
  /// what the step itself acquires.
  bool wouldRace(const Step &Next) const;

  struct Verdict {
    /// A byte on which the step has its object's first race. Later ones may
    /// have been named already, so only this one has to be found.
    std::optional<unsigned> FirstRacingByte;
    std::optional<Claim> FalseClaim;
  };

  Verdict run(const Step &Next, const std::vector<Claim> &Claims);

  /// Lists the latest accesses to a byte, as a thread sees them.
  void explain(std::ostream &Out, unsigned Offset, unsigned By) const;

private:
  using Clock = std::array<unsigned, ThreadCount>;

  struct Access {
    Touch What;
    unsigned Thread;
    unsigned Time;
  };

  struct Byte {
    std::array<Clock, 4> Last = {}; ///< By kind of read or write.
    size_t Born = 0;                ///< Earlier accesses were to other objects.
    bool IsFreed = false;
    bool HasRaced = false;
    unsigned ForgottenBy = 0;
    unsigned ForgottenAt = 0;
  };

  struct Thread {
    Clock Now = {};
    Clock Observed = {};
    Clock Fenced = {};
  };

  bool races(unsigned By, AccessKind Kind, const Byte &Target) const;
  bool followsForgetting(unsigned By, const Byte &Target) const;
  bool isTrue(unsigned By, const Claim &Claimed) const;
  void record(const Step &Next, const Touch &What, Verdict &Result);
  void acquireFor(const Step &Next);
  void releaseFor(const Step &Next);

  std::array<Thread, ThreadCount> Threads;
  std::array<Clock, LockCount> Locks = {};
  std::map<unsigned, Clock> Atomics;
  std::vector<Byte> Bytes;
  std::vector<Access> Accesses;
};

} // namespace racewindow::test

#endif

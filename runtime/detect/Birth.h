#ifndef RACEWINDOW_DETECT_BIRTH_H
#define RACEWINDOW_DETECT_BIRTH_H

#include "detect/VectorClock.h"

namespace racewindow {

/// When the object in a granule was allocated, where no record says so. Logged
/// accesses from before then are void.
class Birth {
public:
  constexpr Birth() = default;
  constexpr explicit Birth(Time At) : Bits(At | NoRecordsBit) {}

  Time time() const { return loadShared(Bits) & ~NoRecordsBit; }
  bool mayHaveRecords() const { return !(loadShared(Bits) & NoRecordsBit); }
  void noteRecords() { storeShared(Bits, time()); }
  void storeFrom(Birth New) { storeShared(Bits, New.Bits); }

private:
  static constexpr uint64_t NoRecordsBit = uint64_t{1} << 63;

  uint64_t Bits = 0;
};

} // namespace racewindow

#endif

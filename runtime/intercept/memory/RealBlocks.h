// The records of the blocks that come from the next malloc in line. All of this
// is called inside a RuntimeScope.
#ifndef RACEWINDOW_INTERCEPT_MEMORY_REALBLOCKS_H
#define RACEWINDOW_INTERCEPT_MEMORY_REALBLOCKS_H

#include "detect/Thread.h"

namespace racewindow {

struct BlockRecord {
  Address Start = 0;
  size_t Size = 0;
  StackId Stack = EmptyChain;
  ThreadNumber Owner = UnknownThread;

  bool contains(Address At) const { return At - Start < Size; }
};

void addRealRecord(const BlockRecord &New);

/// The size that was asked for, or \p Usable for a block that has no record, as
/// one that was allocated while passing through.
size_t recordedSize(Address Start, size_t Usable);

/// The same for a block that \p T frees.
size_t endRealRecord(const Thread &T, Address Start, size_t Usable);

/// The live block around \p At, or else one that was freed there of late.
BlockRecord findRealBlock(Address At);

} // namespace racewindow

#endif

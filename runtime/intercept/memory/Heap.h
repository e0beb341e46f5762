// The allocator of small blocks. It exists for the detector's sake: a page that
// one thread has to itself is checked ten times faster than one that threads
// share, so blocks that are shared differently get different pages.
//
// Everything here is called inside a RuntimeScope, unless it says otherwise.
#ifndef RACEWINDOW_INTERCEPT_MEMORY_HEAP_H
#define RACEWINDOW_INTERCEPT_MEMORY_HEAP_H

#include "intercept/memory/RealBlocks.h"
#include "intercept/memory/Slab.h"

namespace racewindow {

/// A block for \p Record, or 0 if the real malloc is to serve the request. The
/// size, and \p Alignment, which is a power of two, are at most MaxSmallSize.
Address takeSmallBlock(Thread &T, SmallRecord Record, size_t Alignment);

/// Whether a new block of \p Size bytes would have the size of those \p In.
bool fitsExactly(const Slab &In, size_t Size);

/// Learns from a live block whether threads share the blocks of its stack.
/// Called before the free counts as a write, which hides the earlier uses.
void noteSharing(const Thread &T, const Slab &In, BlockIndex Index);

void returnSmallBlock(Thread &T, Slab &To, BlockIndex Index);

/// The same for a thread that is passing through, and so may hold no lock.
void returnSmallBlockLater(Slab &To, BlockIndex Index);

/// The latest block, live or freed, at the place in a slab where \p At lies.
BlockRecord findSmallBlock(Address At);

/// Leaves the calling system thread's slabs to a later thread.
void leaveHeap();

/// Whether slabs have been used and still are. Then the real malloc is glibc's.
bool usesSlabs();

/// From now on all blocks come from the real malloc. Needs no scope.
void stopUsingSlabs();

} // namespace racewindow

#endif

// The lives of heap blocks, and what the runtime knows of each: its exact size,
// and who allocated it where. Small blocks come from Heap.h, and the others
// from the next malloc in line. All of this is called outside a RuntimeScope.
#ifndef RACEWINDOW_INTERCEPT_MEMORY_BLOCKS_H
#define RACEWINDOW_INTERCEPT_MEMORY_BLOCKS_H

#include "report/Finding.h"

namespace racewindow {

/// What malloc guarantees.
constexpr size_t BasicAlignment = 16;

/// A new small block, or null if the real allocator is to serve the request.
void *allocateSmallBlock(Pc Caller, size_t Size, size_t Alignment);

/// Starts the life of \p Block, which the real allocator returned and which may
/// be null, and returns it.
void *beginBlock(Pc Caller, void *Block, size_t Size);

// These do all that malloc, calloc, memalign, realloc and free do.
void *allocateBlock(Pc Caller, size_t Size);
void *allocateZeroedBlock(Pc Caller, size_t Size);
void *allocateAlignedBlock(Pc Caller, size_t Size, size_t Alignment);
void *reallocateBlock(Pc Caller, void *Old, size_t Size);
void freeBlock(Pc Caller, void *Block);

bool isSmallBlock(const void *Block);

/// The life of a block that the program's own malloc has from libc.
void beginBareBlock(Pc Caller, void *Block);
void endBareBlock(Pc Caller, void *Block);

/// The size that was asked for.
size_t blockSize(void *Block);

/// Finds the block around \p At, for a report. Called inside a scope.
bool locateHeap(Address At, Location &Found);

} // namespace racewindow

#endif

// What the runtime knows of each heap block: its exact size, and who allocated
// it where. The blocks themselves come from the next malloc in line.
#ifndef RACEWINDOW_INTERCEPT_MEMORY_BLOCKS_H
#define RACEWINDOW_INTERCEPT_MEMORY_BLOCKS_H

#include "report/Finding.h"

namespace racewindow {

/// A smaller block carries its record in the word after its bytes, so that it
/// needs no lock and no lookup. The others have theirs in a table.
constexpr size_t LargeBlockSize = 1024;

/// What to ask the real allocator for.
constexpr size_t paddedSize(size_t Size) {
  return Size < LargeBlockSize ? roundUp(Size, 8) + 8 : Size;
}

/// Starts the life of \p Block, which has paddedSize(Size) bytes or is null,
/// and returns it.
void *beginBlock(Pc Caller, void *Block, size_t Size);

/// Ends the life of a block that is about to be freed, and returns its size.
size_t endBlock(Pc Caller, void *Block);

/// Ends and frees \p Block, unless it is null.
void freeBlock(Pc Caller, void *Block);

/// Undoes endBlock, after realloc failed.
void reviveBlock(Pc Caller, void *Block, size_t Size);

/// The same for a block that has no room for a record.
void beginBareBlock(Pc Caller, void *Block);
void endBareBlock(Pc Caller, void *Block);

/// The size that was asked for.
size_t blockSize(void *Block);

/// Finds the block around \p At, for a report.
bool locateHeap(Address At, Location &Found);

} // namespace racewindow

#endif

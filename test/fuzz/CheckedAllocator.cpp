// Stands in for the runtime's allocator, so that AddressSanitizer sees every
// block's bounds.
#include "support/Allocator.h"

#include <cstdlib>

// Option values are kept for the life of the process.
extern "C" const char *__asan_default_options() { return "detect_leaks=0"; }

void *racewindow::allocate(size_t Size) { return std::malloc(Size); }

void racewindow::deallocate(void *Memory, size_t /*Size*/) {
  std::free(Memory);
}

void *racewindow::mapMemory(size_t Size) { return std::calloc(Size, 1); }

void racewindow::unmapMemory(void *Memory, size_t /*Size*/) {
  std::free(Memory);
}

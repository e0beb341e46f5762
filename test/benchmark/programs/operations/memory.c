// The heap, and libc's functions on bytes.
#include "cases.h"

#include <sys/mman.h>

enum { Large = 1 << 20, Batch = 10000 };

static char From[Large], To[Large];

static void allocateAndFree(size_t Bytes) {
  char *Memory = malloc(Bytes);
  Memory[0] = 1;
  ESCAPE(Memory);
  free(Memory);
}

REPEAT("malloc-free-32", mallocSmall, 1000000, allocateAndFree(32))
REPEAT("malloc-free-4k", mallocPage, 200000, allocateAndFree(4096))
REPEAT("malloc-free-1m", mallocLarge, 1000, allocateAndFree(Large))

CASE("malloc-free-batch", mallocBatch, 50) {
  static void *Blocks[Batch];
  for (long Round = 0; Round < Size; ++Round) {
    for (int I = 0; I < Batch; ++I)
      Blocks[I] = malloc(16 + I % 200);
    ESCAPE(Blocks);
    for (int I = 0; I < Batch; ++I)
      free(Blocks[I]);
  }
  return Size * Batch;
}

CASE("malloc-free-2-threads", mallocInTwo, 1000000) {
  return inThreads(2, mallocSmall, Size);
}

CASE("mmap-munmap-1m", mapLarge, 2000) {
  for (long I = 0; I < Size; ++I) {
    char *Memory = mmap(NULL, Large, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(Memory != MAP_FAILED);
    Memory[0] = 1;
    munmap(Memory, Large);
  }
  return Size;
}

static void copy(size_t Bytes) {
  HIDE(Bytes);
  ESCAPE(From);
  memcpy(To, From, Bytes);
  ESCAPE(To);
}

REPEAT("memcpy-24-constant", copyConstant, 5000000, ESCAPE(From);
       memcpy(To, From, 24); ESCAPE(To))
REPEAT("memcpy-16", copySmall, 5000000, copy(16))
REPEAT("memcpy-256", copyMedium, 1000000, copy(256))
REPEAT("memcpy-4k", copyPage, 100000, copy(4096))
REPEAT("memcpy-1m", copyLarge, 300, copy(Large))
REPEAT("memset-4k", fill, 100000, memset(To, 1, 4096); ESCAPE(To))

static long compare(size_t Bytes) {
  HIDE(Bytes);
  ESCAPE(From);
  ESCAPE(To);
  return memcmp(To, From, Bytes);
}

REPEAT("memcmp-32", compareSmall, 2000000, REQUIRE(compare(32) == 0))

CASE("strlen-32", measure, 2000000) {
  memset(From, 'x', 32);
  for (long I = 0; I < Size; ++I) {
    ESCAPE(From);
    REQUIRE(strlen(From) == 32);
  }
  return Size;
}

REPEAT("snprintf", format, 300000, snprintf(To, 64, "%s %ld", From, I);
       ESCAPE(To))

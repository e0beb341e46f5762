// malloc and its family. A program's own definitions come before these.
#include "intercept/Call.h"
#include "intercept/memory/Blocks.h"
#include "schedule/state/State.h"

namespace racewindow {

RW_INTERCEPTOR(void *, malloc, size_t Size) {
  return beginBlock(RW_CALLER_PC(), RW_REAL(malloc)(paddedSize(Size)), Size);
}

RW_DEFINE_SYMBOL(void, free, void *Block) { freeBlock(RW_CALLER_PC(), Block); }

RW_DECLARE_REAL(void *, realloc, void *, size_t);
RW_DECLARE_REAL(void *, memalign, size_t, size_t);

namespace {

/// On overflow, a size that no allocator grants.
size_t arraySize(size_t Count, size_t Size) {
  size_t Total = 0;
  return __builtin_mul_overflow(Count, Size, &Total) ? SIZE_MAX : Total;
}

void *reallocate(Pc Caller, void *Old, size_t Size) {
  // The old block ends first: once it is freed, another thread may be given it.
  const size_t OldSize = Old ? endBlock(Caller, Old) : 0;
  const bool OnlyFrees = Old && !Size;
  void *New = RW_REAL(realloc)(Old, OnlyFrees ? 0 : paddedSize(Size));
  if (!New && Old && !OnlyFrees)
    reviveBlock(Caller, Old, OldSize);
  if (New && isScheduled())
    noteMemoryCopied(addressOf(New), std::min(OldSize, Size));
  return beginBlock(Caller, New, Size);
}

void *allocatePages(Pc Caller, size_t Size) {
  return beginBlock(Caller, RW_REAL(memalign)(abi::PageSize, paddedSize(Size)),
                    Size);
}

void allocatesBare(Call &C) { beginBareBlock(C.caller(), C.run<void *>()); }

void freesBare(Call &C, void *Block) { endBareBlock(C.caller(), Block); }

void reallocatesBare(Call &C, void *Old, size_t Size) {
  endBareBlock(C.caller(), Old);
  void *New = C.run<void *>();
  beginBareBlock(C.caller(), New || !Size ? New : Old);
}

} // namespace

RW_INTERCEPTOR(void *, calloc, size_t Count, size_t Size) {
  const size_t Total = arraySize(Count, Size);
  return beginBlock(RW_CALLER_PC(), RW_REAL(calloc)(1, paddedSize(Total)),
                    Total);
}

RW_DEFINE_SYMBOL(void *, realloc, void *Old, size_t Size) {
  return reallocate(RW_CALLER_PC(), Old, Size);
}

RW_INTERCEPTOR(void *, reallocarray, void *Old, size_t Count, size_t Size) {
  // libc's calls realloc, which may be the program's.
  if (findModuleThatHides("realloc"))
    return RW_REAL(reallocarray)(Old, Count, Size);
  return reallocate(RW_CALLER_PC(), Old, arraySize(Count, Size));
}

RW_DEFINE_SYMBOL(void *, memalign, size_t Alignment, size_t Size) {
  return beginBlock(RW_CALLER_PC(),
                    RW_REAL(memalign)(Alignment, paddedSize(Size)), Size);
}

RW_INTERCEPTOR(void *, aligned_alloc, size_t Alignment, size_t Size) {
  return beginBlock(RW_CALLER_PC(),
                    RW_REAL(aligned_alloc)(Alignment, paddedSize(Size)), Size);
}

RW_INTERCEPTOR(int, posix_memalign, void **Block, size_t Alignment,
               size_t Size) {
  const int Error = RW_REAL(posix_memalign)(Block, Alignment, paddedSize(Size));
  if (!Error) {
    beginBlock(RW_CALLER_PC(), *Block, Size);
    Claims(RW_CALLER_PC()).write(Block);
  }
  return Error;
}

RW_DEFINE_SYMBOL(void *, valloc, size_t Size) {
  return allocatePages(RW_CALLER_PC(), Size);
}

RW_DEFINE_SYMBOL(void *, pvalloc, size_t Size) {
  return allocatePages(RW_CALLER_PC(),
                       std::max(Size, roundUp(Size, abi::PageSize)));
}

// A program's own malloc often passes the work on to these. So may the next
// malloc in line, and its blocks have a record already.
RW_MODEL(__libc_malloc, allocatesBare)
RW_MODEL(__libc_calloc, allocatesBare)
RW_MODEL(__libc_memalign, allocatesBare)
RW_MODEL(__libc_realloc, reallocatesBare)
RW_MODEL(__libc_free, freesBare)

// Programs that ask this go on to use every byte, so it must not cover the
// trailer.
RW_INTERCEPTOR(size_t, malloc_usable_size, void *Block) {
  return Block ? blockSize(Block) : 0;
}

} // namespace racewindow

// malloc and its family. A program's own definitions come before these.
#include "intercept/Call.h"
#include "intercept/memory/Blocks.h"

namespace racewindow {

RW_DEFINE_SYMBOL(void *, malloc, size_t Size) {
  return allocateBlock(RW_CALLER_PC(), Size);
}

RW_DEFINE_SYMBOL(void, free, void *Block) { freeBlock(RW_CALLER_PC(), Block); }

namespace {

/// On overflow, a size that no allocator grants.
size_t arraySize(size_t Count, size_t Size) {
  size_t Total = 0;
  return __builtin_mul_overflow(Count, Size, &Total) ? SIZE_MAX : Total;
}

void allocatesBare(Call &C) { beginBareBlock(C.caller(), C.run<void *>()); }

void freesBare(Call &C, void *Block) {
  if (!isSmallBlock(Block))
    return endBareBlock(C.caller(), Block);
  freeBlock(C.caller(), Block);
  C.answer(0);
}

void reallocatesBare(Call &C, void *Old, size_t Size) {
  if (isSmallBlock(Old))
    return C.answer(reallocateBlock(C.caller(), Old, Size));
  endBareBlock(C.caller(), Old);
  void *New = C.run<void *>();
  beginBareBlock(C.caller(), New || !Size ? New : Old);
}

} // namespace

RW_DEFINE_SYMBOL(void *, calloc, size_t Count, size_t Size) {
  return allocateZeroedBlock(RW_CALLER_PC(), arraySize(Count, Size));
}

RW_DEFINE_SYMBOL(void *, realloc, void *Old, size_t Size) {
  return reallocateBlock(RW_CALLER_PC(), Old, Size);
}

RW_INTERCEPTOR(void *, reallocarray, void *Old, size_t Count, size_t Size) {
  // libc's calls realloc, which may be the program's.
  if (findModuleThatHides("realloc"))
    return RW_REAL(reallocarray)(Old, Count, Size);
  return reallocateBlock(RW_CALLER_PC(), Old, arraySize(Count, Size));
}

RW_DEFINE_SYMBOL(void *, memalign, size_t Alignment, size_t Size) {
  return allocateAlignedBlock(RW_CALLER_PC(), Size, Alignment);
}

RW_INTERCEPTOR(void *, aligned_alloc, size_t Alignment, size_t Size) {
  if (void *Small = allocateSmallBlock(RW_CALLER_PC(), Size, Alignment))
    return Small;
  return beginBlock(RW_CALLER_PC(), RW_REAL(aligned_alloc)(Alignment, Size),
                    Size);
}

RW_INTERCEPTOR(int, posix_memalign, void **Block, size_t Alignment,
               size_t Size) {
  void *New = Alignment < sizeof(void *)
                  ? nullptr
                  : allocateSmallBlock(RW_CALLER_PC(), Size, Alignment);
  if (!New) {
    if (const int Error = RW_REAL(posix_memalign)(&New, Alignment, Size))
      return Error;
    beginBlock(RW_CALLER_PC(), New, Size);
  }
  Claims(RW_CALLER_PC()).write(Block);
  *Block = New;
  return 0;
}

RW_DEFINE_SYMBOL(void *, valloc, size_t Size) {
  return allocateAlignedBlock(RW_CALLER_PC(), Size, abi::PageSize);
}

RW_DEFINE_SYMBOL(void *, pvalloc, size_t Size) {
  return allocateAlignedBlock(RW_CALLER_PC(),
                              std::max(Size, roundUp(Size, abi::PageSize)),
                              abi::PageSize);
}

// A program's own malloc often passes the work on to these. So may the next
// malloc in line, and its blocks have a record already.
RW_MODEL(__libc_malloc, allocatesBare)
RW_MODEL(__libc_calloc, allocatesBare)
RW_MODEL(__libc_memalign, allocatesBare)
RW_MODEL(__libc_realloc, reallocatesBare)
RW_MODEL(__libc_free, freesBare)

// Programs that ask this go on to use every byte, and only those that were
// asked for have a life.
RW_DEFINE_SYMBOL(size_t, malloc_usable_size, void *Block) {
  return Block ? blockSize(Block) : 0;
}

} // namespace racewindow

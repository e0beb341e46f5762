// ThreadSanitizer's annotations for edges, accesses and what to leave unseen.
// The Annotate functions start with a file and a line, which the stack makes
// redundant.
#include "detect/Access.h"
#include "intercept/Annotate.h"

namespace racewindow {
namespace {

// An end without a beginning must not wrap around and turn checking off.
void changeIgnoredAccesses(int Change) {
  annotate([&](Actor &A) {
    if (Change > 0 || A.Self->IgnoredAccesses)
      ignoreAccesses(*A.Self, Change);
  });
}

void changeIgnoredSync(int Change) {
  annotate([&](Actor &A) {
    if (Change > 0 || A.Self->IgnoredSync)
      A.Self->IgnoredSync += Change;
  });
}

void noteBenign(Address At, size_t Size) {
  annotate([&](Actor &) { markBenign(At, Size); });
}

} // namespace

RW_DEFINE_SYMBOL(void, __tsan_release, void *At) { releaseInto(At); }
RW_DEFINE_SYMBOL(void, __tsan_acquire, void *At) { acquireFrom(At); }

RW_DEFINE_SYMBOL(void, AnnotateHappensBefore, const char *, int, void *At) {
  releaseInto(At);
}
RW_DEFINE_SYMBOL(void, AnnotateHappensAfter, const char *, int, void *At) {
  acquireFrom(At);
}
RW_INTERCEPTOR_ALIAS(WTFAnnotateHappensBefore, AnnotateHappensBefore);
RW_INTERCEPTOR_ALIAS(WTFAnnotateHappensAfter, AnnotateHappensAfter);

RW_DEFINE_SYMBOL(void, __tsan_ignore_thread_begin) { changeIgnoredAccesses(1); }
RW_DEFINE_SYMBOL(void, __tsan_ignore_thread_end) { changeIgnoredAccesses(-1); }
RW_INTERCEPTOR_ALIAS(AnnotateIgnoreReadsBegin, __tsan_ignore_thread_begin);
RW_INTERCEPTOR_ALIAS(AnnotateIgnoreReadsEnd, __tsan_ignore_thread_end);
RW_INTERCEPTOR_ALIAS(AnnotateIgnoreWritesBegin, __tsan_ignore_thread_begin);
RW_INTERCEPTOR_ALIAS(AnnotateIgnoreWritesEnd, __tsan_ignore_thread_end);

RW_DEFINE_SYMBOL(void, AnnotateIgnoreSyncBegin) { changeIgnoredSync(1); }
RW_DEFINE_SYMBOL(void, AnnotateIgnoreSyncEnd) { changeIgnoredSync(-1); }

RW_DEFINE_SYMBOL(void, AnnotateBenignRace, const char *, int, Address At) {
  noteBenign(At, 1);
}
RW_DEFINE_SYMBOL(void, AnnotateBenignRaceSized, const char *, int, Address At,
                 size_t Size) {
  noteBenign(At, Size);
}
RW_INTERCEPTOR_ALIAS(WTFAnnotateBenignRaceSized, AnnotateBenignRaceSized);

RW_DEFINE_SYMBOL(void, AnnotateNewMemory, const char *, int, Address At,
                 size_t Size) {
  annotate([&](Actor &A) { forgetMemory(*A.Self, At, Size); });
}

RW_DEFINE_SYMBOL(void, AnnotateThreadName, const char *, int,
                 const char *Name) {
  annotate([&](Actor &A) { nameThread(*A.Self, Name); });
}

RW_DEFINE_SYMBOL(void, __tsan_read_range, const void *At, size_t Size) {
  checkRead(RW_CALLER_PC(), At, Size);
}
RW_DEFINE_SYMBOL(void, __tsan_write_range, const void *At, size_t Size) {
  checkWrite(RW_CALLER_PC(), At, Size);
}

#define RW_SIZED_ACCESSES(Size)                                                \
  RW_DEFINE_SYMBOL(void, __tsan_read##Size, const void *At) {                  \
    checkRead(RW_CALLER_PC(), At, Size);                                       \
  }                                                                            \
  RW_DEFINE_SYMBOL(void, __tsan_write##Size, const void *At) {                 \
    checkWrite(RW_CALLER_PC(), At, Size);                                      \
  }

RW_SIZED_ACCESSES(1)
RW_SIZED_ACCESSES(2)
RW_SIZED_ACCESSES(4)
RW_SIZED_ACCESSES(8)
RW_SIZED_ACCESSES(16)

#define RW_UNALIGNED_ACCESSES(Bits)                                            \
  RW_DEFINE_SYMBOL(uint##Bits##_t, __sanitizer_unaligned_load##Bits,           \
                   const void *At) {                                           \
    uint##Bits##_t Value = 0;                                                  \
    checkRead(RW_CALLER_PC(), At, sizeof(Value));                              \
    __builtin_memcpy(&Value, At, sizeof(Value));                               \
    return Value;                                                              \
  }                                                                            \
  RW_DEFINE_SYMBOL(void, __sanitizer_unaligned_store##Bits, void *At,          \
                   uint##Bits##_t Value) {                                     \
    checkWrite(RW_CALLER_PC(), At, sizeof(Value));                             \
    __builtin_memcpy(At, &Value, sizeof(Value));                               \
  }

RW_UNALIGNED_ACCESSES(16)
RW_UNALIGNED_ACCESSES(32)
RW_UNALIGNED_ACCESSES(64)

// A prebuilt library's objects count as their first byte. Tags only change the
// wording of ThreadSanitizer's reports.
RW_DEFINE_SYMBOL(void, __tsan_external_read, const void *Object, Pc Caller) {
  checkRead(Caller ? Caller : RW_CALLER_PC(), Object, 1);
}
RW_DEFINE_SYMBOL(void, __tsan_external_write, const void *Object, Pc Caller) {
  checkWrite(Caller ? Caller : RW_CALLER_PC(), Object, 1);
}
RW_DEFINE_SYMBOL(const void *, __tsan_external_register_tag, const char *Type) {
  return Type;
}

// Hints about memory use and wording, and hints for lockset detectors, which
// ThreadSanitizer ignores too.
RW_DEFINE_SYMBOL(void, AnnotateNoOp) {}
RW_INTERCEPTOR_ALIAS(__tsan_flush_memory, AnnotateNoOp);
RW_INTERCEPTOR_ALIAS(__tsan_external_register_header, AnnotateNoOp);
RW_INTERCEPTOR_ALIAS(__tsan_external_assign_tag, AnnotateNoOp);
RW_INTERCEPTOR_ALIAS(AnnotateCondVarSignal, AnnotateNoOp);
RW_INTERCEPTOR_ALIAS(AnnotateCondVarSignalAll, AnnotateNoOp);
RW_INTERCEPTOR_ALIAS(AnnotateCondVarWait, AnnotateNoOp);
RW_INTERCEPTOR_ALIAS(AnnotateEnableRaceDetection, AnnotateNoOp);
RW_INTERCEPTOR_ALIAS(AnnotateExpectRace, AnnotateNoOp);
RW_INTERCEPTOR_ALIAS(AnnotateFlushExpectedRaces, AnnotateNoOp);
RW_INTERCEPTOR_ALIAS(AnnotateFlushState, AnnotateNoOp);
RW_INTERCEPTOR_ALIAS(AnnotateMemoryIsInitialized, AnnotateNoOp);
RW_INTERCEPTOR_ALIAS(AnnotateMemoryIsUninitialized, AnnotateNoOp);
RW_INTERCEPTOR_ALIAS(AnnotateMutexIsNotPHB, AnnotateNoOp);
RW_INTERCEPTOR_ALIAS(AnnotateMutexIsUsedAsCondVar, AnnotateNoOp);
RW_INTERCEPTOR_ALIAS(AnnotatePCQCreate, AnnotateNoOp);
RW_INTERCEPTOR_ALIAS(AnnotatePCQDestroy, AnnotateNoOp);
RW_INTERCEPTOR_ALIAS(AnnotatePCQGet, AnnotateNoOp);
RW_INTERCEPTOR_ALIAS(AnnotatePCQPut, AnnotateNoOp);
RW_INTERCEPTOR_ALIAS(AnnotatePublishMemoryRange, AnnotateNoOp);
RW_INTERCEPTOR_ALIAS(AnnotateTraceMemory, AnnotateNoOp);
RW_INTERCEPTOR_ALIAS(AnnotateUnpublishMemoryRange, AnnotateNoOp);

} // namespace racewindow

// The global operators new and delete. Defining them here, rather than letting
// the C++ library call malloc, makes the program's line the top frame.
#include "intercept/Call.h"
#include "intercept/memory/Blocks.h"

#include <dlfcn.h>

// X(symbol, whether it takes an alignment)
#define RW_NEW_OPERATORS(X)                                                    \
  X(_Znwm, false)                                                              \
  X(_Znam, false)                                                              \
  X(_ZnwmRKSt9nothrow_t, false)                                                \
  X(_ZnamRKSt9nothrow_t, false)                                                \
  X(_ZnwmSt11align_val_t, true)                                                \
  X(_ZnamSt11align_val_t, true)                                                \
  X(_ZnwmSt11align_val_tRKSt9nothrow_t, true)                                  \
  X(_ZnamSt11align_val_tRKSt9nothrow_t, true)

#define RW_DELETE_OPERATORS(X)                                                 \
  X(_ZdlPv)                                                                    \
  X(_ZdaPv)                                                                    \
  X(_ZdlPvm)                                                                   \
  X(_ZdaPvm)                                                                   \
  X(_ZdlPvRKSt9nothrow_t)                                                      \
  X(_ZdaPvRKSt9nothrow_t)                                                      \
  X(_ZdlPvSt11align_val_t)                                                     \
  X(_ZdaPvSt11align_val_t)                                                     \
  X(_ZdlPvmSt11align_val_t)                                                    \
  X(_ZdaPvmSt11align_val_t)                                                    \
  X(_ZdlPvSt11align_val_tRKSt9nothrow_t)                                       \
  X(_ZdaPvSt11align_val_tRKSt9nothrow_t)

namespace racewindow {

namespace {

/// Both are false until the first operator is called.
bool AreOurs;
bool AreReplaced;

/// Whether the runtime has to load the C++ library, and whether it has.
bool IsNeeded;
bool IsLoaded;

[[gnu::cold]] bool findReplacement() {
#define RW_NAME(Symbol, ...) #Symbol,
  for (const char *Name :
       {RW_NEW_OPERATORS(RW_NAME) RW_DELETE_OPERATORS(RW_NAME) "malloc",
        "free"})
    if (findModuleThatHides(Name))
      storeShared(AreReplaced, true);
#undef RW_NAME
  storeShared(AreOurs, !AreReplaced);
  return AreReplaced;
}

/// If the program replaces any operator or malloc, the standard says which of
/// the others must call it, and the C++ library's operators do just that.
RW_INLINE bool isReplaced() {
  if (loadShared(AreOurs)) [[likely]]
    return false;
  return loadShared(AreReplaced) || findReplacement();
}

/// The linker leaves the C++ library out if the runtime's operators were all
/// that the program took from it, and a static one has no operators to find.
template <typename Function>
[[gnu::noinline]] Function *libraryOperator(RealFunction<Function> &Real) {
  if (!Real.find())
    storeShared(IsNeeded, true);
  // The symbols can be found before the library is relocated, so a thread that
  // comes second opens it as well, and thereby waits for the first.
  if (loadShared(IsNeeded) && !loadShared(IsLoaded)) {
    dlopen("libstdc++.so.6", RTLD_LAZY);
    storeShared(IsLoaded, true);
  }
  return Real.get();
}

RW_INLINE void *allocateObject(Pc Caller, size_t Size, size_t Alignment) {
  if (isReplaced()) [[unlikely]]
    return nullptr;
  return Alignment ? allocateAlignedBlock(Caller, Size, Alignment)
                   : allocateBlock(Caller, Size);
}

} // namespace

// Without memory the C++ library's operator takes over, to run the new-handler
// and to throw.
#define RW_NEW(Symbol, IsAligned)                                              \
  RW_INTERCEPTOR(void *, Symbol, size_t Size, Word Second, Word Third) {       \
    if (void *Object =                                                         \
            allocateObject(RW_CALLER_PC(), Size, IsAligned ? Second : 0))      \
      return Object;                                                           \
    return libraryOperator(Real_##Symbol)(Size, Second, Third);                \
  }
RW_NEW_OPERATORS(RW_NEW)

#define RW_DELETE(Symbol)                                                      \
  RW_INTERCEPTOR(void, Symbol, void *Object, Word Second, Word Third) {        \
    if (isReplaced()) [[unlikely]]                                             \
      return libraryOperator(Real_##Symbol)(Object, Second, Third);            \
    freeBlock(RW_CALLER_PC(), Object);                                         \
  }
RW_DELETE_OPERATORS(RW_DELETE)

} // namespace racewindow

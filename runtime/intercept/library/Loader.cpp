// dlopen and dlclose. The loader's lock orders a library's constructors before
// another thread's use of it, and every use before its destructors.
#include "intercept/Annotate.h"
#include "intercept/Call.h"
#include "intercept/memory/Heap.h"
#include "report/Report.h"
#include "schedule/Scheduler.h"
#include "support/Syscall.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>

/// Calls Function(Path, Flags) with \p Return, which must be a `ret`
/// instruction, as its return address.
extern "C" void *callReturningTo(const char *Path, int Flags,
                                 void *(*Function)(const char *, int),
                                 const void *Return);
asm(R"(
  .pushsection .text
  .type callReturningTo, @function
callReturningTo:
  lea 1f(%rip), %rax
  push %rax
  push %rcx
  jmp *%rdx
1:
  ret
  .size callReturningTo, . - callReturningTo
  .popsection
)");

namespace racewindow {
namespace {

/// The process whose thread holds the lock, so that a child can take it over.
long Holder;

/// Doubles the loader's own lock, so that one call has released before the next
/// acquires.
class LoaderSection {
public:
  LoaderSection() {
    if (isScheduled())
      holdProcessor(+1);
    const long Self = rawSyscall(SYS_getpid);
    if (!LoaderDepth++)
      for (unsigned Round = 0;
           __atomic_exchange_n(&Holder, Self, __ATOMIC_ACQUIRE) == Self;
           ++Round)
        backOff(Round);
    acquireFrom(&Holder);
  }
  ~LoaderSection() {
    releaseInto(&Holder);
    if (!--LoaderDepth)
      storeShared(Holder, 0);
    if (isScheduled())
      holdProcessor(-1);
  }
  LoaderSection(const LoaderSection &) = delete;
  LoaderSection &operator=(const LoaderSection &) = delete;
};

/// A `ret` in the module around \p Caller, or null. The one that ends _fini has
/// no unwinding rules, so a backtrace stops there rather than going astray.
const void *findReturn(Pc Caller) {
  constexpr uint8_t ReturnOpcode = 0xc3;
  constexpr size_t FiniSize = 16;
  dl_find_object Found;
  if (_dl_find_object(pointerTo<void>(Caller), &Found))
    return nullptr;
  const link_map &Owner = *Found.dlfo_link_map;
  for (const Elf64_Dyn *Entry = Owner.l_ld; Entry && Entry->d_tag; ++Entry)
    if (Entry->d_tag == DT_FINI)
      return __builtin_memchr(
          pointerTo<uint8_t>(Owner.l_addr + Entry->d_un.d_ptr), ReturnOpcode,
          FiniSize);
  return nullptr;
}

/// Whether the module, or the program through its handle, gets libc's own free.
bool bypassesInterceptors(const char *Path, int Flags) {
  return (Flags & RTLD_DEEPBIND) ||
         (Path && std::string_view(Path).ends_with(LIBC_SO));
}

/// dl_iterate_phdr runs its callback under another lock of the loader, on which
/// unwinders rely for their caches.
struct Iteration {
  int (*Callback)(dl_phdr_info *, size_t, void *);
  void *Context;
};

char IterationLock;

int visitModule(dl_phdr_info *Module, size_t Size, void *Erased) {
  const auto &Own = *static_cast<Iteration *>(Erased);
  acquireFrom(&IterationLock);
  const int Result = Own.Callback(Module, Size, Own.Context);
  releaseInto(&IterationLock);
  return Result;
}

void iterateModules(Call &C, decltype(Iteration::Callback) Callback,
                    void *Context) {
  Iteration Own{Callback, Context};
  C.replaceArgument(0, visitModule);
  C.replaceArgument(1, &Own);
  C.run();
}

} // namespace

RW_CLAIMS(dl_iterate_phdr, iterateModules)

// dlopen takes the search path, $ORIGIN and the namespace from the module that
// it returns to, so that must stay the caller's.
RW_INTERCEPTOR(void *, dlopen, const char *Path, int Flags) {
  if (bypassesInterceptors(Path, Flags))
    stopUsingSlabs();
  const void *Return =
      isPassingThrough() ? nullptr : findReturn(RW_CALLER_PC());
  if (!Return)
    return RW_REAL(dlopen)(Path, Flags);
  Claims(RW_CALLER_PC()).readString(Path);
  const LoaderSection Section;
  return callReturningTo(Path, Flags, RW_REAL(dlopen), Return);
}

RW_INTERCEPTOR(int, dlclose, void *Handle) {
  if (isPassingThrough())
    return RW_REAL(dlclose)(Handle);
  const LoaderSection Section;
  {
    const RuntimeScope Scope;
    rememberModules();
  }
  const int Result = RW_REAL(dlclose)(Handle);
  pruneInstrumentedModules();
  return Result;
}

} // namespace racewindow

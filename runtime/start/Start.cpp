// Start-up. It happens in the process's first RuntimeScope, which the loader's
// malloc or another library's constructor may open before our constructor runs.
#include "abi/Hooks.h"
#include "detect/Tuning.h"
#include "intercept/Interceptor.h"
#include "intercept/Modules.h"
#include "intercept/io/Descriptors.h"
#include "intercept/memory/Blocks.h"
#include "intercept/threads/Signals.h"
#include "intercept/threads/SystemThread.h"
#include "options/Options.h"
#include "report/GoogleTest.h"
#include "report/Report.h"
#include "schedule/Session.h"
#include "schedule/Task.h"
#include "sharing/FalseSharing.h"
#include "support/Fatal.h"
#include "support/Syscall.h"
#include "window/Live.h"

#include <sys/resource.h>
#include <unistd.h>

extern "C" void *__libc_stack_end;
RW_EXPORT [[gnu::weak]] void __tsan_on_initialize();

namespace racewindow {
namespace {

/// Until libc has started, the environment is only where the kernel put it:
/// after the count and the list of the arguments.
char **environment() {
  if (environ)
    return environ;
  auto *Start = static_cast<uintptr_t *>(__libc_stack_end);
  return reinterpret_cast<char **>(Start + Start[0] + 2);
}

// A program may well have a malloc of its own, and a wrapper of its own may
// pass calls on to us. But libc itself never does.
void checkInterceptors() {
  const char *Winner = findModuleThatHides("gnu_get_libc_version");
  if (Winner)
    fatal({Winner, " is loaded before libracewindow.so, so threads and locks "
                   "would go unseen; link the program with racewindow-cc, or "
                   "put the runtime in LD_PRELOAD"});
}

void tune() {
  // Each thread's tables are mostly untouched address space.
  constexpr uint32_t GatesUnderLimit = 1U << 12;
  rlimit AddressSpace{};
  rawSyscall(SYS_getrlimit, RLIMIT_AS, &AddressSpace);
  if (AddressSpace.rlim_cur != RLIM_INFINITY)
    Tuned.Gates = GatesUnderLimit;
  Tuned.Exact = options().Exact;
  Tuned.Gates = options().Gates.value_or(Tuned.Gates);
  Tuned.LogWords = options().LogWords.value_or(Tuned.LogWords);
  Tuned.ExactBudget = options().ExactBudget.value_or(Tuned.ExactBudget);
  Tuned.ColdRuns = options().ColdRuns.value_or(Tuned.ColdRuns);
}

void onUnknownThread() {
  static bool HasStarted;
  if (!std::exchange(HasStarted, true)) {
    checkInterceptors();
    loadOptions(environment());
    startReporting();
    tune();
    startWindow();
    startScheduler();
    startFalseSharing();
  }
  adoptThread();
  adoptMainTask();
}

Location locate(Address At) {
  Location Found;
  if (!locateDescriptor(At, Found) && !locateInThreads(At, Found))
    locateHeap(At, Found);
  return Found;
}

// Before the runtime's other constructors, which need the interceptors to work.
[[gnu::constructor(101)]] void onLoad() {
  {
    const RuntimeScope Scope;
  }
  listenToGoogleTest();
  if (__tsan_on_initialize)
    __tsan_on_initialize();
}

} // namespace

constinit DetectorCallbacks Callbacks = {onUnknownThread,
                                         deliverDeferredSignals, locate};

} // namespace racewindow

using namespace racewindow;

intptr_t __racewindow_attach(uint32_t Version) {
  if (Version != abi::Version)
    fatal({"this code was instrumented by another version of RaceWindow; "
           "rebuild it"});
  addInstrumentedModule(RW_CALLER_PC());
  if (isAttached())
    session().HasInstrumentedCode = true;
  return static_cast<intptr_t>(addressOf(&__racewindow_state) -
                               addressOf(__builtin_thread_pointer()));
}

// Asynchronous cancellation is a signal, and must not end a thread inside the
// runtime. The deferred kind needs nothing here: callWithCleanup sees it.
#include "intercept/Call.h"
#include "intercept/threads/Signals.h"
#include "support/Syscall.h"

#include <pthread.h>

namespace racewindow {
namespace {

using InfoHandler = void(int, siginfo_t *, void *);

InfoHandler *LibcHandler;

void onCancel(int Signal, siginfo_t *Info, void *Context) {
  if (!deferIfInRuntime(Signal, Info, Context))
    LibcHandler(Signal, Info, Context);
}

// glibc installs its handler during the first pthread_cancel.
void *cancelItself(void *Unused) {
  ++ThisHost.Busy;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, nullptr);
  pthread_cancel(pthread_self());
  return Unused;
}

void wrapLibcHandler() {
  const RuntimeScope Scope;
  pthread_t Helper = 0;
  if (pthread_create(&Helper, nullptr, cancelItself, nullptr))
    return;
  // A cancellation that is pending must not act here, inside the scope.
  int State = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &State);
  pthread_join(Helper, nullptr);
  pthread_setcancelstate(State, nullptr);
  struct {
    InfoHandler *Function;
    uint64_t FlagsRestorerAndMask[3];
  } Action{};
  rawSyscall(SYS_rt_sigaction, CancelSignal, 0, &Action, sizeof(uint64_t));
  LibcHandler = std::exchange(Action.Function, onCancel);
  if (LibcHandler)
    rawSyscall(SYS_rt_sigaction, CancelSignal, &Action, 0, sizeof(uint64_t));
}

void setCancelType(Call & /*C*/, int Type) {
  static pthread_once_t Wrapped = PTHREAD_ONCE_INIT;
  if (Type == PTHREAD_CANCEL_ASYNCHRONOUS)
    pthread_once(&Wrapped, wrapLibcHandler);
}

} // namespace

RW_MODEL(pthread_setcanceltype, setCancelType)

} // namespace racewindow

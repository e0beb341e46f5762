#include "detect/Scope.h"

#include "detect/Observers.h"
#include "detect/Slot.h"
#include "support/HashMap.h"
#include "support/Syscall.h"

#include <linux/membarrier.h>

namespace racewindow {
namespace {

uint64_t UnknownFrame;

/// Held from stopWorld until the world resumes, as is HostsLock.
SpinLock StopLock;
const Host *Stopper;

SpinLock HostsLock;
Immortal<HashMap<const Host *>> Hosts;

bool areOthersOutside() {
  bool AreOutside = true;
  Hosts->forEach([&](uint64_t, const Host *Other) {
    AreOutside &= Other == &ThisHost || !loadShared(Other->Busy);
  });
  return AreOutside;
}

} // namespace

constinit ClosedState UnknownState(&UnknownFrame);
RW_THREAD_LOCAL Host ThisHost;
[[gnu::weak]] DetectorCallbacks Callbacks;
bool RuntimeScope::IsWorldStopped;

void RuntimeScope::enterSlowly() {
  if (ThisHost.Busy > 1)
    return;
  if (!ThisHost.Current) {
    const Guard Hold(HostsLock);
    (*Hosts)[addressOf(&ThisHost)] = &ThisHost;
  }
  while (loadShared(IsWorldStopped) && loadShared(Stopper) != &ThisHost) {
    storeShared(ThisHost.Busy, 0);
    for (unsigned Round = 0; loadShared(IsWorldStopped); ++Round)
      backOff(Round);
    __atomic_store_n(&ThisHost.Busy, 1, __ATOMIC_SEQ_CST);
  }
  if (!ThisHost.Current)
    callWithVectorsSaved(Callbacks.OnUnknownThread);
}

void RuntimeScope::leaveSlowly() {
  if (!ThisHost.Busy && std::exchange(ThisHost.HasDeferredSignal, false))
    callWithVectorsSaved(Callbacks.OnDeferredSignal);
}

void RuntimeScope::stopWorld() {
  StopLock.lock();
  storeShared(Stopper, &ThisHost);
  __atomic_store_n(&IsWorldStopped, true, __ATOMIC_SEQ_CST);
  // Stands in for the fence that a scope leaves out between Busy and the flag.
  if (Hosts->size() > 1) {
    rawSyscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0);
    rawSyscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0);
  }
  for (unsigned Round = 0;; ++Round) {
    HostsLock.lock();
    if (areOthersOutside())
      return;
    HostsLock.unlock();
    backOff(Round);
  }
}

void RuntimeScope::resumeWorld() {
  storeShared(IsWorldStopped, false);
  storeShared(Stopper, nullptr);
  HostsLock.unlock();
  StopLock.unlock();
}

void RuntimeScope::resumeWorldInChild() {
  Hosts->clear();
  (*Hosts)[addressOf(&ThisHost)] = &ThisHost;
  resumeWorld();
}

void selectState(Thread &T) {
  Slot &Home = *T.Home;
  const bool IsClosed =
      ThisHost.HandlerDepth || T.IgnoredAccesses || IsObserved;
  FastState *Wanted = IsClosed ? &Home.Closed.State : Home.Log;
  FastState *Old = std::exchange(__racewindow_state, Wanted);
  if (Old == Home.Log && IsClosed) {
    Wanted->Depth = Old->Depth;
  } else if (Old == &Home.Closed.State && !IsClosed) {
    Wanted->Depth = Old->Depth;
    append(*Wanted, logWord(Wanted->Depth, abi::DepthTag));
  }
}

void switchToThread(Thread &T) {
  ThisHost.Current = &T;
  selectState(T);
}

void leaveSystemThread() {
  __racewindow_state = &UnknownState.State;
  {
    const Guard Hold(HostsLock);
    Hosts->erase(addressOf(&ThisHost));
    flushAllocatorCache();
  }
  ++ThisHost.Busy;
}

void enterSignalHandler() {
  const RuntimeScope Scope;
  ++ThisHost.HandlerDepth;
  selectState(Scope.thread());
}

void leaveSignalHandler(bool IsByJump) {
  const RuntimeScope Scope;
  Thread &T = Scope.thread();
  if (--ThisHost.HandlerDepth)
    return;
  if (IsByJump)
    endAbandonedRun(*T.Home->Log);
  // Not selectState, which would append to the log.
  if (!T.IgnoredAccesses && !IsObserved)
    __racewindow_state = T.Home->Log;
}

} // namespace racewindow

RW_THREAD_LOCAL racewindow::abi::FastState *__racewindow_state =
    &racewindow::UnknownState.State;

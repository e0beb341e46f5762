#include "intercept/threads/SystemThread.h"

#include "detect/Access.h"
#include "detect/Scope.h"
#include "intercept/SymbolLookup.h"
#include "intercept/memory/Heap.h"
#include "intercept/threads/Signals.h"
#include "locks/Handover.h"
#include "schedule/Task.h"
#include "support/Fatal.h"
#include "support/Syscall.h"

#include <climits>
#include <sys/resource.h>

extern "C" void *__libc_stack_end;

namespace racewindow {

RW_THREAD_LOCAL bool IsUnseen;

namespace {

SpinLock ListLock;
constinit Immortal<HashMap<SystemThread *>> ByHandle;
SystemThread *MainThread;

/// How far below a thread's handle its static TLS reaches, at most.
size_t StaticTlsSize;

RW_THREAD_LOCAL SystemThread *Announced;

pthread_key_t EndKey;
RW_THREAD_LOCAL unsigned DestructorRounds;

constinit Immortal<Handover> ToAdoptedThreads;
bool ExpectsAdoptions;

// glibc keeps the start and size of the block side by side in the thread's
// descriptor, which is at the block's top. pthread_getattr_np would tell, but
// it allocates, locks and makes a system call. The main thread has no block.
std::pair<Address, size_t> findOwnBlock() {
  constexpr size_t DescriptorWords = 256;
  constexpr size_t MostAboveDescriptor = 65536;
  const Address Descriptor = pthread_self();
  const Address Frame = addressOf(__builtin_frame_address(0));
  const Address *Words = pointerTo<Address>(Descriptor);
  for (size_t I = 0; I + 1 < DescriptorWords; ++I) {
    const Address Start = Words[I];
    const size_t Size = Words[I + 1];
    if (Start >= abi::PageSize && Start < Frame && Size < Start &&
        Start + Size - Descriptor - 1 < MostAboveDescriptor)
      return {Start, Size};
  }
  return {};
}

void endThread(SystemThread &Self) {
  // As libc is about to. The process's signals then go to a thread that is
  // seen.
  if (hasSignalHandlers())
    blockSignals();
  const RuntimeScope Scope;
  if (CurrentActor != Self.Own)
    switchToActor(*Self.Own);
  abandonLocks(*Self.Own);
  {
    const Guard Hold(ListLock);
    Self.BlockSize = 0;
  }
  dropThread(Self);
  leaveHeap();
  leaveSystemThread();
  IsUnseen = true;
}

// The destructors of thread_local objects run before those of keys, and asking
// for more rounds puts this one after the other keys' too.
void onKeyDestruction(void *Self) {
  if (++DestructorRounds < PTHREAD_DESTRUCTOR_ITERATIONS) {
    pthread_setspecific(EndKey, Self);
    return;
  }
  const bool IsTask = isScheduled();
  if (IsTask)
    endTask();
  endThread(*static_cast<SystemThread *>(Self));
  if (IsTask)
    leaveTask();
}

void settle(SystemThread &Self) {
  switchToActor(*Self.Own);
  const pthread_t Handle = pthread_self();
  listThread(Self, &Handle);
  pthread_setspecific(EndKey, &Self);
  if (&Self == MainThread)
    return;
  const auto [Start, Size] = findOwnBlock();
  forgetMemory(*Self.Own->Self, Start, Size);
  const Guard Hold(ListLock);
  Self.BlockStart = Start;
  Self.BlockSize = Size;
}

// A wrapper around pthread_create is fine as long as it calls ours.
void checkThreadCreation() {
  if (loadShared(ExpectsAdoptions))
    return;
  if (const char *Winner = findModuleThatHides("pthread_create"))
    fatal({"the pthread_create of ", *Winner ? Winner : "the program",
           " bypasses the runtime's, so threads cannot be checked; have it "
           "call the next definition, from dlsym(RTLD_NEXT)"});
}

bool isOnMainStack(Address At) {
  constexpr rlim_t Unlimited = rlim_t{1} << 30;
  rlimit Limit{};
  rawSyscall(SYS_getrlimit, RLIMIT_STACK, &Limit);
  return addressOf(__libc_stack_end) - At < std::min(Limit.rlim_cur, Unlimited);
}

Location::Type classify(const SystemThread &Candidate, Address At) {
  const bool IsMain = &Candidate == MainThread;
  if ((IsMain || Candidate.BlockSize) && Candidate.Handle - At < StaticTlsSize)
    return Location::Type::ThreadLocal;
  const bool IsStack = IsMain ? isOnMainStack(At)
                              : At - Candidate.BlockStart < Candidate.BlockSize;
  return IsStack ? Location::Type::Stack : Location::Type::Unknown;
}

} // namespace

SystemThread &announceThread(Actor &Own, bool IsJoinable) {
  SystemThread &New = *create<SystemThread>();
  New.Own = &Own;
  New.IsJoinable = IsJoinable;
  New.Holds = 2 + IsJoinable;
  return New;
}

void listThread(SystemThread &Listed, const pthread_t *Handle) {
  const Guard Hold(ListLock);
  if (Listed.Handle)
    return;
  Listed.Handle = *Handle;
  (*ByHandle)[Listed.Handle] = &Listed;
}

void beginThread(SystemThread &Self) {
  storeShared(StaticTlsSize,
              pthread_self() - addressOf(__builtin_frame_address(0)));
  Announced = &Self;
  const RuntimeScope Scope;
  // A signal handler got here first, and the thread was adopted.
  if (Announced)
    adoptThread();
}

void adoptThread() {
  if (Announced) {
    settle(*std::exchange(Announced, nullptr));
    return;
  }
  // The loader sets up the main thread's TLS again after ifunc resolvers.
  if (MainThread && MainThread->Handle == pthread_self()) {
    switchToActor(*MainThread->Own);
    return;
  }
  const bool IsMain = !MainThread;
  if (IsMain && pthread_key_create(&EndKey, onKeyDestruction))
    fatal({"no thread-specific key is left for the runtime"});
  SystemThread &Self = announceThread(createActor(nullptr, EmptyChain), IsMain);
  if (IsMain)
    MainThread = &Self;
  settle(Self);
  if (IsMain)
    return;
  checkThreadCreation();
  ToAdoptedThreads->acquire(*Self.Own);
  dropThread(Self);
}

void releaseToAdoptedThreads(Actor &A) {
  storeShared(ExpectsAdoptions, true);
  ToAdoptedThreads->release(A);
}

SystemThread *findThread(pthread_t Handle) {
  const Guard Hold(ListLock);
  SystemThread **Found = ByHandle->find(Handle);
  if (!Found)
    return nullptr;
  ++(*Found)->Holds;
  return *Found;
}

void dropThread(SystemThread &Held) {
  {
    const Guard Hold(ListLock);
    if (--Held.Holds)
      return;
    // A new thread may already have its handle.
    SystemThread **Listed = ByHandle->find(Held.Handle);
    if (Listed && *Listed == &Held)
      ByHandle->erase(Held.Handle);
  }
  retireActor(*Held.Own);
  destroy(&Held);
}

void noteUnjoinable(SystemThread &Held) {
  const Guard Hold(ListLock);
  Held.Holds -= std::exchange(Held.IsJoinable, false);
}

void cancelAnnouncement(SystemThread &NeverStarted) { NeverStarted.Holds = 1; }

bool locateInThreads(Address At, Location &Found) {
  const Guard Hold(ListLock);
  ByHandle->forEach([&](uint64_t, const SystemThread *Candidate) {
    const Location::Type Is = classify(*Candidate, At);
    if (Is != Location::Type::Unknown)
      Found = {Is, 0, 0, Candidate->Own->Self->Info};
  });
  return Found.Is != Location::Type::Unknown;
}

// Their records are left as they are: tidying them would copy their pages in a
// process that is most likely about to call exec.
void forgetOtherThreads() {
  SystemThread *Self = nullptr;
  ByHandle->forEach([&](uint64_t Handle, SystemThread *Other) {
    if (Handle == pthread_self()) {
      Self = Other;
      return;
    }
    endWait(*Other->Own);
    joinActor(*CurrentActor, *Other->Own);
  });
  ByHandle->clear();
  if (Self)
    (*ByHandle)[Self->Handle] = Self;
}

} // namespace racewindow

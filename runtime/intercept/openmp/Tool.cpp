// The OpenMP library is prebuilt, so its synchronization is known only from
// what it tells a tool. It takes the first ompt_start_tool that it finds.
#include "detect/Access.h"
#include "detect/Observer.h"
#include "intercept/Annotate.h"
#include "intercept/Call.h"
#include "intercept/openmp/ToolInterface.h"
#include "locks/Locks.h"

namespace racewindow::ompt {
namespace {

bool mayBlock(MutexKind Kind) {
  return Kind == MutexKind::Lock || Kind == MutexKind::NestLock ||
         Kind == MutexKind::Critical;
}

void onLockInit(MutexKind, unsigned, unsigned, Address Lock) {
  annotate([&](Actor &) { destroySync(Lock); });
}

void onMutexAcquire(MutexKind Kind, unsigned, unsigned, Address Lock,
                    Pc Caller) {
  annotate([&](Actor &A) {
    if (mayBlock(Kind) && !A.Held.empty() && !A.Held.find(Lock))
      beginWait(A, {Need::Type::Lock, Lock}, Caller);
  });
}

// The last owner's event comes after it unlocked, so perhaps after this one.
void onMutexAcquired(MutexKind Kind, Address Lock, Pc Caller) {
  bool IsEarly = false;
  unsigned Round = 0;
  do {
    annotate([&](Actor &A) {
      endWait(A);
      const LockState *State = LockState::find(Lock);
      const Actor *Owner = State ? loadShared(State->Owner) : nullptr;
      IsEarly = Owner && Owner != &A;
      if (!IsEarly)
        noteLocked(A, {{Lock, Caller, false}, false, mayBlock(Kind)});
    });
    if (IsEarly)
      backOff(Round++);
  } while (IsEarly);
}

// An untied task may have moved to another thread since it took the lock.
void onMutexReleased(MutexKind, Address Lock, Pc Caller) {
  annotate([&](Actor &A) {
    if (!noteUnlocking(A, {Lock, Caller, false}))
      noteStrayUnlock(A, {Lock, Caller, false}, true);
  });
}

// The library combines the threads' copies in an order that it does not tell.
void onReduction(SyncKind, Endpoint At) {
  annotate([&](Actor &A) {
    if (At == Endpoint::Begin || A.Self->IgnoredAccesses)
      ignoreAccesses(*A.Self, At == Endpoint::Begin ? 1 : -1);
  });
}

void onFlush(void * /*Thread*/, Pc Caller) {
  constexpr abi::Order Full = abi::Order::SequentiallyConsistent;
  performAtomic({AtomicOperation::Type::Fence,
                 {0, Full, Full, abi::Update::Exchange},
                 Caller,
                 0,
                 0,
                 0});
}

int initialize(void *(*LookUp)(const char *Name)) {
  Library OpenMp{};
  OpenMp.SetCallback = reinterpret_cast<decltype(OpenMp.SetCallback)>(
      LookUp("ompt_set_callback"));
  OpenMp.GetTaskMemory = reinterpret_cast<decltype(OpenMp.GetTaskMemory)>(
      LookUp("ompt_get_task_memory"));
  OpenMp.on(Callback::LockInit, onLockInit);
  OpenMp.on(Callback::MutexAcquire, onMutexAcquire);
  OpenMp.on(Callback::MutexAcquired, onMutexAcquired);
  OpenMp.on(Callback::MutexReleased, onMutexReleased);
  OpenMp.on(Callback::Reduction, onReduction);
  OpenMp.on(Callback::Flush, onFlush);
  followTasks(OpenMp);
  return 1;
}

struct Tool {
  int (*Initialize)(void *(*)(const char *));
  void (*Finalize)();
  uint64_t Data;
};

// The library recycles memory without malloc.
void noteNewMemory(Address Start, size_t Size) {
  if (Start)
    annotate([&](Actor &A) { forgetMemory(*A.Self, Start, Size); });
}

void allocateTask(Call &C, Word, Word, Word, size_t Size, size_t SharedSize) {
  noteNewMemory(C.run(), Size);
  noteNewMemory(*C.run<Address *>(), SharedSize);
}

/// The size is the product of these arguments.
template <size_t... Factors> void allocates(Call &C) {
  noteNewMemory(C.run(), (C.argument<size_t>(Factors) * ...));
}

} // namespace

RW_DEFINE_SYMBOL(Tool *, ompt_start_tool) {
  static Tool Self = {initialize, [] {}, 0};
  return &Self;
}

RW_MODEL(__kmpc_omp_task_alloc, allocateTask)
RW_MODEL(__kmpc_alloc, allocates<1>)
RW_MODEL(__kmpc_aligned_alloc, allocates<2>)
RW_MODEL(omp_alloc, allocates<0>)
RW_MODEL(omp_aligned_alloc, allocates<1>)
RW_MODEL(omp_calloc, allocates<0, 1>)
RW_MODEL(omp_aligned_calloc, allocates<1, 2>)
RW_MODEL(omp_realloc, allocates<1>)

} // namespace racewindow::ompt

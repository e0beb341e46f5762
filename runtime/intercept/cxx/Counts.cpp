// The reference counts that the prebuilt libstdc++ changes unseen. Each owner's
// use of the object happens before the last owner destroys it.
#include "detect/Observer.h"
#include "intercept/Annotate.h"
#include "intercept/Call.h"

#include <unwind.h>

namespace racewindow {

RW_DECLARE_REAL(void, _ZNSt15__exception_ptr13exception_ptr10_M_releaseEv,
                void **);
RW_DECLARE_REAL(int *const *, _ZNSt6locale7classicEv);

namespace {

/// Gives up a reference and returns true, unless it is the last. That one is
/// the library's to drop, and no other thread can add to it meanwhile.
bool dropUnlessLast(int &Count, Address Clock) {
  const RuntimeScope Scope;
  int Seen = loadShared(Count);
  if (Seen > 1)
    release(Scope.thread(), Clock);
  while (Seen > 1)
    if (__atomic_compare_exchange_n(&Count, &Seen, Seen - 1, false,
                                    __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
      return true;
  acquire(Scope.thread(), Clock);
  return false;
}

/// The count leads the header that comes before a thrown object.
int &countOf(void *Thrown) {
  constexpr size_t HeaderSize = 128;
  return *pointerTo<int>(addressOf(Thrown) - HeaderSize);
}

bool dropException(void *Thrown) {
  return dropUnlessLast(countOf(Thrown), addressOf(&countOf(Thrown)));
}

void releasePointer(Call &C, void *const *Pointer) {
  if (*Pointer && dropException(*Pointer))
    C.answer(0);
}

/// Null unless libstdc++ threw it.
void *thrownObject(_Unwind_Exception *Unwinding) {
  constexpr uint64_t FirstThrow = 0x474e5543432b2b00; // "GNUCC++"
  constexpr size_t RethrowHeaderSize = 80;
  if (Unwinding->exception_class == FirstThrow)
    return Unwinding + 1;
  if (Unwinding->exception_class == FirstThrow + 1)
    return *pointerTo<void *>(addressOf(Unwinding) - RethrowHeaderSize);
  return nullptr;
}

// A catch block ends. An extra reference turns its drop into a pointer's.
void endCatch(Call &C, _Unwind_Exception *Unwinding) {
  void *Thrown = thrownObject(Unwinding);
  auto *Release =
      Real__ZNSt15__exception_ptr13exception_ptr10_M_releaseEv.find();
  if (!Thrown || !Release)
    return;
  __atomic_fetch_add(&countOf(Thrown), 1, __ATOMIC_RELAXED);
  C.run();
  if (!dropException(Thrown))
    Release(&Thrown);
}

// An exception that leaves the library skips the end of Call::runOnBehalf.
void startThrow(Call &) { OnBehalfOf = 0; }

/// Locales share facets, so they share a clock.
char LocaleClock;

/// A locale points to its count. The classic one is not counted.
bool isCounted(int *const *Locale) {
  return *Locale != *RW_REAL(_ZNSt6locale7classicEv)();
}

bool dropLocale(int *Count) {
  if (dropUnlessLast(*Count, addressOf(&LocaleClock)))
    return true;
  releaseInto(&LocaleClock);
  return false;
}

void destroyLocale(Call &C, int *const *Locale) {
  if (isCounted(Locale) && dropLocale(*Locale))
    C.answer(0);
}

void assignLocale(Call &C, int **Locale, int *const *Other) {
  if (*Locale == *Other)
    return;
  if (isCounted(Locale) && dropLocale(*Locale))
    *Locale = *RW_REAL(_ZNSt6locale7classicEv)();
  C.run();
}

/// The counts of a shared_ptr.
struct ControlBlock {
  struct Methods {
    void *Destructors[2];
    void (*Dispose)(ControlBlock *);
    void (*Destroy)(ControlBlock *);
  } const *Table;
  int Owners;
  int Watchers;
};

struct FutureState {
  void *Table;
  void *Result;
  int Status;
};

/// What set_value_at_thread_exit leaves for the thread's end.
struct MakeReady {
  void *Next;
  void (*Run)(void *);
  FutureState *State;
  ControlBlock *Counts;
};

int update(int &Word, abi::Update Operation, int Value) {
  constexpr abi::Order Both = abi::Order::AcquireRelease;
  return performAtomic({AtomicOperation::Type::Update,
                        {sizeof Word, Both, Both, Operation},
                        RW_CALLER_PC(),
                        addressOf(&Word),
                        static_cast<uint32_t>(Value),
                        0});
}

bool addOwner(ControlBlock &Counts) {
  int Seen = loadShared(Counts.Owners);
  while (Seen &&
         !__atomic_compare_exchange_n(&Counts.Owners, &Seen, Seen + 1, false,
                                      __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
  }
  return Seen != 0;
}

void dropWatcher(ControlBlock &Counts) {
  if (update(Counts.Watchers, abi::Update::Sub, 1) == 1)
    Counts.Table->Destroy(&Counts);
}

void (*RealMakeReady)(void *);

// Holding references of our own keeps the library's drops from being the last.
void makeReady(void *Erased) {
  const MakeReady Due = *static_cast<MakeReady *>(Erased);
  update(Due.Counts->Watchers, abi::Update::Add, 1);
  const bool IsAlive = addOwner(*Due.Counts);
  if (IsAlive)
    update(Due.State->Status, abi::Update::Or, 0);
  loadShared(RealMakeReady)(Erased);
  if (IsAlive && update(Due.Counts->Owners, abi::Update::Sub, 1) == 1) {
    Due.Counts->Table->Dispose(Due.Counts);
    dropWatcher(*Due.Counts);
  }
  dropWatcher(*Due.Counts);
}

void delayReady(Call &C, MakeReady *Due) {
  C.run();
  storeShared(RealMakeReady, std::exchange(Due->Run, makeReady));
}

} // namespace

RW_VERSIONED(_ZNSt15__exception_ptr13exception_ptr10_M_releaseEv, CXXABI_1.3.13,
             All, releasePointer)
RW_VERSIONED(_ZNSt15__exception_ptr13exception_ptrD1Ev, CXXABI_1.3.3, All,
             releasePointer)
RW_VERSIONED(_Unwind_DeleteException, GCC_3.0, All, endCatch)
RW_VERSIONED(__cxa_allocate_exception, CXXABI_1.3, All, startThrow)
RW_VERSIONED(_ZNSt6localeD1Ev, GLIBCXX_3.4, All, destroyLocale)
RW_VERSIONED(_ZNSt6localeaSERKS_, GLIBCXX_3.4, All, assignLocale)
RW_VERSIONED(_ZNSt13__future_base13_State_baseV211_Make_ready6_M_setEv,
             GLIBCXX_3.4.21, All, delayReady)

} // namespace racewindow

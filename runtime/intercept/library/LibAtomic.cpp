// Atomic objects of odd sizes, which compilers leave to libatomic. It shares
// each of its mutexes among many objects and takes it even for a relaxed
// operation, so the mutex is hidden and the edges come from the orders.
#include "detect/Observer.h"
#include "intercept/Call.h"
#include "intercept/scheduled/Scheduled.h"
#include "support/SpinLock.h"

namespace racewindow {
namespace {

using abi::Order;
using Type = AtomicOperation::Type;

/// Keeps an operation and its edges together.
SpinLock Stripes[64];

/// Gives the object's edges to an operation on its first byte that changes
/// nothing.
void passEdges(Call &C, Type Is, const void *Object, Order With) {
  performAtomic({Is,
                 {1, With, With, abi::Update::Or},
                 C.caller(),
                 addressOf(Object),
                 0,
                 0});
}

bool acquires(int Given) {
  return Given != __ATOMIC_RELAXED && Given != __ATOMIC_RELEASE;
}

/// \p FailureOrder is for a compare-exchange that fails.
void operate(Call &C, Type Is, size_t Size, const void *Object, int Given,
             int FailureOrder = 0) {
  if (isScheduled())
    scheduled::operateOnLargeAtomic(Object, Size, Is == Type::Load, C.caller());
  const Guard Hold(Stripes[scatter(addressOf(Object)) >> 58]);
  {
    const RuntimeScope Scope;
    C.run();
  }
  if (Is == Type::CompareExchange && !C.run<uint8_t>()) {
    Is = Type::Load;
    Given = FailureOrder;
  }
  if (Is != Type::Store)
    passEdges(C, Type::Load, Object,
              acquires(Given) ? Order::Acquire : Order::Relaxed);
  C.access(Object, Size,
           Is == Type::Load ? AccessKind::AtomicRead : AccessKind::AtomicWrite);
  if (Is != Type::Load)
    passEdges(C, Type::Update, Object,
              Given >= __ATOMIC_RELEASE ? Order::Release : Order::Relaxed);
}

void load(Call &C, size_t Size, const void *Object, void *Found, int Given) {
  operate(C, Type::Load, Size, Object, Given);
  C.write(Found, Size);
}

void store(Call &C, size_t Size, void *Object, const void *Value, int Given) {
  C.read(Value, Size);
  operate(C, Type::Store, Size, Object, Given);
}

void exchange(Call &C, size_t Size, void *Object, const void *Value,
              void *Found, int Given) {
  C.read(Value, Size);
  operate(C, Type::Update, Size, Object, Given);
  C.write(Found, Size);
}

void compareExchange(Call &C, size_t Size, void *Object, void *Expected,
                     const void *Value, int Given, int FailureOrder) {
  C.read(Expected, Size);
  C.read(Value, Size);
  operate(C, Type::CompareExchange, Size, Object, Given, FailureOrder);
  if (!C.run<uint8_t>())
    C.write(Expected, Size);
}

} // namespace

RW_VERSIONED(__atomic_load, LIBATOMIC_1.0, All, load)
RW_VERSIONED(__atomic_store, LIBATOMIC_1.0, All, store)
RW_VERSIONED(__atomic_exchange, LIBATOMIC_1.0, All, exchange)
RW_VERSIONED(__atomic_compare_exchange, LIBATOMIC_1.0, All, compareExchange)

} // namespace racewindow

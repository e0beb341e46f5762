// The hooks around inline assembly with a locked instruction.
#include "abi/Hooks.h"
#include "detect/Access.h"
#include "detect/Observers.h"
#include "detect/Scope.h"
#include "detect/Sync.h"

#include <bit>

using namespace racewindow;

// The instruction runs between the two calls, so the release comes early and
// the acquire late: both err towards more order.
void __racewindow_before_locked_asm(void *Address, size_t Size) {
  if (isPassingThrough())
    return;
  // An update that changes nothing shows the instruction to the scheduler.
  if (IsObserved && std::has_single_bit(Size) && Size <= sizeof(__uint128_t))
    runObservedAtomic({AtomicOperation::Type::Update,
                       {static_cast<uint8_t>(Size), abi::Order::Relaxed,
                        abi::Order::Relaxed, abi::Update::Or},
                       RW_CALLER_PC(),
                       addressOf(Address),
                       0,
                       0});
  const RuntimeScope Scope;
  Thread &T = Scope.thread();
  acquire(T, addressOf(Address));
  checkAccess(T, RW_CALLER_PC(), addressOf(Address), Size,
              AccessKind::AtomicWrite);
  release(T, addressOf(Address));
}

void __racewindow_after_locked_asm(void *Address, size_t /*Size*/) {
  if (isPassingThrough())
    return;
  const RuntimeScope Scope;
  acquire(Scope.thread(), addressOf(Address));
}

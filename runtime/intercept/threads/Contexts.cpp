// Jumps, and switches between stacks. A fiber acts as the thread that runs it,
// unless the program names it with __tsan_switch_to_fiber.
#include "detect/Stack.h"
#include "intercept/Annotate.h"
#include "intercept/Call.h"
#include "intercept/Cleanup.h"

#include <bit>
#include <csetjmp>
#include <ucontext.h>

namespace racewindow {
namespace {

/// Each fiber then has frames of its own.
bool NamesItsFibers;

// glibc scrambles the stack pointer with a secret from the thread's header.
void beforeJump(const __jmp_buf_tag &Target) {
  constexpr size_t StackPointerSlot = 6;
  constexpr int Rotation = 17;
  Address Secret = 0;
  asm("mov %%fs:0x30, %0" : "=r"(Secret));
  runCleanupsBeforeJump(
      std::rotr<Address>(Target.__jmpbuf[StackPointerSlot], Rotation) ^ Secret);
}

// Not inlined, because a fiber may come back on another thread, where the
// address of a thread-local variable is another.
[[gnu::noinline]] SavedFrames exchangeFrames(SavedFrames New) {
  if (isPassingThrough() || loadShared(NamesItsFibers))
    return {};
  const RuntimeScope Scope;
  const SavedFrames Old = saveFrames();
  restoreFrames(New);
  return Old;
}

} // namespace

// Not RW_MODEL, for a fault's handler may jump out of the runtime.
#define RW_JUMP(Name)                                                          \
  RW_INTERCEPTOR(void, Name, __jmp_buf_tag *Target, int Value) {               \
    beforeJump(*Target);                                                       \
    RW_REAL(Name)(Target, Value);                                              \
  }

RW_JUMP(longjmp)
RW_JUMP(_longjmp)
RW_JUMP(siglongjmp)
RW_JUMP(__longjmp_chk)

RW_INTERCEPTOR(int, setcontext, const ucontext_t *Target) {
  runCleanupsBeforeJump(Target->uc_mcontext.gregs[REG_RSP]);
  return RW_REAL(setcontext)(Target);
}

RW_INTERCEPTOR(int, swapcontext, ucontext_t *Saved, const ucontext_t *Target) {
  Cleanup *Cleanups = exchangeCleanups(nullptr);
  const SavedFrames Frames = exchangeFrames({});
  const int Result = RW_REAL(swapcontext)(Saved, Target);
  exchangeFrames(Frames);
  exchangeCleanups(Cleanups);
  return Result;
}

RW_DEFINE_SYMBOL(Actor *, __tsan_get_current_fiber) {
  const RuntimeScope Scope;
  return CurrentActor;
}

RW_DEFINE_SYMBOL(Actor *, __tsan_create_fiber, unsigned /*Flags*/) {
  if (isPassingThrough())
    return nullptr;
  storeShared(NamesItsFibers, true);
  const RuntimeScope Scope;
  return &createActor(CurrentActor, currentStack(RW_CALLER_PC()));
}

RW_DEFINE_SYMBOL(void, __tsan_destroy_fiber, Actor *Fiber) {
  annotate([&](Actor &) {
    destroySync(addressOf(Fiber));
    retireActor(*Fiber);
  });
}

RW_DEFINE_SYMBOL(void, __tsan_switch_to_fiber, Actor *Fiber, unsigned Flags) {
  constexpr unsigned NoSync = 1;
  if (isPassingThrough())
    return;
  const RuntimeScope Scope;
  if (!(Flags & NoSync))
    release(Scope.thread(), addressOf(Fiber));
  switchToActor(*Fiber);
  if (!(Flags & NoSync))
    acquire(Scope.thread(), addressOf(Fiber));
}

RW_DEFINE_SYMBOL(void, __tsan_set_fiber_name, Actor *Fiber, const char *Name) {
  annotate([&](Actor &) { nameThread(*Fiber->Self, Name); });
}

} // namespace racewindow

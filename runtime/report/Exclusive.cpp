#include "report/Exclusive.h"

#include "report/SignalMask.h"
#include "support/Allocator.h"
#include "support/SpinLock.h"

extern "C" [[gnu::visibility("hidden")]] void
racewindowCallOnStack(void *Argument, void (*Function)(void *), void *Top);

asm(R"(
  .pushsection .text
  .type racewindowCallOnStack, @function
racewindowCallOnStack:
  .cfi_startproc
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
  mov %rdx, %rsp
  call *%rsi
  leave
  .cfi_def_cfa %rsp, 8
  ret
  .cfi_endproc
  .size racewindowCallOnStack, . - racewindowCallOnStack
  .popsection
)");

namespace racewindow {
namespace {

constexpr size_t StackSize = size_t{256} << 10;

SpinLock Lock;
RW_THREAD_LOCAL unsigned LockDepth;

char *Stack;
bool IsStackInUse;

} // namespace

ReportLock::ReportLock() {
  if (LockDepth++ == 0)
    Lock.lock();
}

ReportLock::~ReportLock() {
  if (--LockDepth == 0)
    Lock.unlock();
}

void exclusively(void (*Function)(void *), void *Argument) {
  const ReportLock Hold;
  if (IsStackInUse) {
    Function(Argument);
    return;
  }
  if (!Stack)
    Stack = static_cast<char *>(mapMemory(StackSize));

  // If the caller is on its alternate signal stack, the kernel would take that
  // for free once we have left it, and put the next signal's frame there.
  const ScopedSignalMask BlockAll;
  IsStackInUse = true;
  racewindowCallOnStack(Argument, Function, Stack + StackSize);
  IsStackInUse = false;
}

} // namespace racewindow

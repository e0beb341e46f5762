#ifndef RACEWINDOW_INTERCEPT_SYNC_FUTEX_H
#define RACEWINDOW_INTERCEPT_SYNC_FUTEX_H

#include "intercept/scheduled/Scheduled.h"
#include "support/Syscall.h"

namespace racewindow {

/// The system call, made for the program. Returns the result, or the negated
/// error number. It orders nothing: the atomic operations on the word do, since
/// a wait may return for no reason or never start.
inline long futex(uint32_t *Word, long Operation, long Value, long Timeout,
                  long OtherWord, long OtherValue, Pc Caller) {
  if (isScheduled())
    return scheduled::futex(Word, Operation, Value, Timeout, OtherWord,
                            OtherValue, Caller);
  return rawSyscall(SYS_futex, Word, Operation, Value, Timeout, OtherWord,
                    OtherValue);
}

} // namespace racewindow

#endif

// System calls that bypass libc: no interceptor sees them, they are not
// cancellation points, and they leave errno and the vector registers alone.
#ifndef RACEWINDOW_SUPPORT_SYSCALL_H
#define RACEWINDOW_SUPPORT_SYSCALL_H

#include "support/Base.h"

#include <sys/syscall.h>

namespace racewindow {

/// Returns the result, or the negated error number.
template <typename... Arguments>
RW_INLINE long rawSyscall(long Number, Arguments... Values) {
  // A C cast is the one that takes integers and pointers alike.
  const long Words[6] = {(long)Values...};
  register long R10 asm("r10") = Words[3];
  register long R8 asm("r8") = Words[4];
  register long R9 asm("r9") = Words[5];
  asm volatile("syscall"
               : "+a"(Number)
               : "D"(Words[0]), "S"(Words[1]), "d"(Words[2]), "r"(R10), "r"(R8),
                 "r"(R9)
               : "rcx", "r11", "memory");
  return Number;
}

} // namespace racewindow

#endif

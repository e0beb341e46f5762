// Adapts the conventions of the miss and wrap hooks to those of C++. The code
// that these call leaves the vector registers alone.
#include "detect/WayBack.h"

  .text
  .p2align 4
  .globl __racewindow_wrap
  .type __racewindow_wrap, @function
__racewindow_wrap:
  .cfi_startproc
  push %rdi
  .cfi_adjust_cfa_offset 8
  mov %r11, %rdi
  call racewindowWrapLog
  pop %rdi
  .cfi_adjust_cfa_offset -8
  ret
  .cfi_endproc
  .size __racewindow_wrap, . - __racewindow_wrap

  .p2align 4
  .globl racewindowMissSlowly
  .hidden racewindowMissSlowly
  .type racewindowMissSlowly, @function
racewindowMissSlowly:
  .cfi_startproc
  .cfi_escape RW_WAY_BACK_CFI
  .irp register, rax, rcx, rdx, r8, r9, r10
  push %\register
  .cfi_adjust_cfa_offset 8
  .endr
  // Scalar code runs on any alignment, and callWithVectorsSaved realigns.
  call racewindowCheckMembers
  .irp register, r10, r9, r8, rdx, rcx, rax
  pop %\register
  .cfi_adjust_cfa_offset -8
  .endr
  cmpb $0, RacewindowWipesAfterMiss(%rip)
  jne racewindowWipeStack
  ret

  // Returns, leaving nothing of the runtime's in the registers that a miss may
  // change or on the stack below; see schedule/state/Position.h.
  .globl racewindowWipeStack
  .hidden racewindowWipeStack
racewindowWipeStack:
  xor %esi, %esi
  xor %r11d, %r11d
  mov $-6144, %rdi
1:
  .irp offset, 0, 8, 16, 24
  mov %r11, \offset(%rsp,%rdi)
  .endr
  add $32, %rdi
  jnz 1b
  ret
  .cfi_endproc
  .size racewindowMissSlowly, . - racewindowMissSlowly

  .bss
  .globl RacewindowWipesAfterMiss
  .hidden RacewindowWipesAfterMiss
RacewindowWipesAfterMiss:
  .byte 0

  .section .note.GNU-stack, "", @progbits

// __racewindow_miss: adapts the convention of abi/Hooks.def to that of C. The
// code that it calls leaves the vector registers alone.

.macro save register
  push \register
  .cfi_adjust_cfa_offset 8
.endm

.macro restore register
  pop \register
  .cfi_adjust_cfa_offset -8
.endm

  .text
  .p2align 4
  .globl __racewindow_miss
  .type __racewindow_miss, @function
__racewindow_miss:
  .cfi_startproc
  save %rdi
  save %rsi
  save %rdx
  save %rcx
  mov %rax, %rdi
  mov %r11, %rsi
  // Scalar code runs on any alignment, and callWithVectorsSaved realigns.
  call racewindowHandleMiss
  restore %rcx
  restore %rdx
  restore %rsi
  restore %rdi
  ret
  .cfi_endproc
  .size __racewindow_miss, . - __racewindow_miss

  .section .note.GNU-stack, "", @progbits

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
  cmpb $0, RacewindowWipesAfterMiss(%rip)
  jne 1f
  ret

  // Returns, leaving nothing of the runtime's in the registers that it may
  // change or on the stack below; see schedule/state/Position.h.
1:
  xor %eax, %eax
  .globl racewindowWipeStack
  .hidden racewindowWipeStack
racewindowWipeStack:
  xor %r8d, %r8d
  xor %r9d, %r9d
  xor %r11d, %r11d
  mov $-6144, %r10
2:
  .irp offset, 0, 8, 16, 24
  mov %r11, \offset(%rsp,%r10)
  .endr
  add $32, %r10
  jnz 2b
  ret
  .cfi_endproc
  .size __racewindow_miss, . - __racewindow_miss

  .bss
  .globl RacewindowWipesAfterMiss
  .hidden RacewindowWipesAfterMiss
RacewindowWipesAfterMiss:
  .byte 0

  .section .note.GNU-stack, "", @progbits

// An intercepted call returns here while states are hashed; see Position.h. Only
// %rax can hold its result.

  .text
  .globl racewindowWipeAndReturn
  .hidden racewindowWipeAndReturn
  .type racewindowWipeAndReturn, @function
  // An unwinder looks up the byte before a return address.
  .cfi_startproc
  .cfi_undefined %rip
  nop
racewindowWipeAndReturn:
  mov RacewindowTrueReturn@gottpoff(%rip), %r11
  push %fs:(%r11)
  .irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
  pxor %xmm\number, %xmm\number
  .endr
  .irp register, ecx, edx, r8d, r9d, r10d
  xor %\register, %\register
  .endr
  jmp racewindowWipeStack
  .cfi_endproc
  .size racewindowWipeAndReturn, . - racewindowWipeAndReturn

  .section .note.GNU-stack, "", @progbits

// racewindowMissSlowly: adapts the convention of the miss hook to that of C. The
// code that it calls leaves the vector registers alone.

  .text
  .p2align 4
  .globl racewindowMissSlowly
  .hidden racewindowMissSlowly
  .type racewindowMissSlowly, @function
racewindowMissSlowly:
  .cfi_startproc
  // With R = *(CFA - 8), the return address is R, or R + 6 + the signed 32 bits
  // at R + 2 if the way back from a detour follows the call.
  .cfi_escape 0x16,16,27, 0x38,0x1c,0x06, 0x12,0x94,2, 0x0a,0x40,0xe9, 0x2e,0x28,14,0, \
              0x12,0x23,2,0x94,4, 0x08,32,0x24,0x08,32,0x26, 0x22,0x23,6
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

// See Cleanup.cpp.
  .text
  .globl racewindowCallUnwindably
  .hidden racewindowCallUnwindably
  .type racewindowCallUnwindably, @function
racewindowCallUnwindably:
  .cfi_startproc
  // Encoded as a signed 32-bit offset from here.
  .cfi_personality 0x1b, racewindowPersonality
  push %rbp
  .cfi_adjust_cfa_offset 8
  .cfi_rel_offset %rbp, 0
  mov %rsp, %rbp
  call *%rsi
  pop %rbp
  .cfi_adjust_cfa_offset -8
  .cfi_restore %rbp
  ret
  .cfi_endproc
  .size racewindowCallUnwindably, . - racewindowCallUnwindably

  .section .note.GNU-stack, "", @progbits

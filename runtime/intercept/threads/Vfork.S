// vfork returns twice on one stack, so it can have no frame, and the return
// address waits in a register while the child runs. See Fork.cpp.
#include <sys/syscall.h>

  .text
  .globl vfork
  .type vfork, @function
vfork:
  .cfi_startproc
  push %rax
  .cfi_adjust_cfa_offset 8
  call racewindowLendThread
  pop %rax
  pop %rdi
  .cfi_adjust_cfa_offset -16
  .cfi_register %rip, %rdi
  mov $SYS_vfork, %eax
  syscall
  push %rdi
  .cfi_adjust_cfa_offset 8
  .cfi_restore %rip
  mov %rax, %rdi
  test %rax, %rax
  jnz racewindowReclaimThread
  ret
  .cfi_endproc
  .size vfork, . - vfork

  .section .note.GNU-stack, "", @progbits

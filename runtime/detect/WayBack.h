// For the functions that a detour calls, or that one of those jumps to. A
// detour lies outside its function, where an unwinder knows no rules; see the
// miss hook in abi/Hooks.def. With R = *(CFA - 8), this gives the return
// address as R, or as R + 6 + the signed 32 bits at R + 2 if the way back
// follows the call.
#ifndef RACEWINDOW_DETECT_WAYBACK_H
#define RACEWINDOW_DETECT_WAYBACK_H

#define RW_WAY_BACK_CFI                                                        \
  0x16, 16, 27, 0x38, 0x1c, 0x06, 0x12, 0x94, 2, 0x0a, 0x40, 0xe9, 0x2e, 0x28, \
      14, 0, 0x12, 0x23, 2, 0x94, 4, 0x08, 32, 0x24, 0x08, 32, 0x26, 0x22,     \
      0x23, 6

#define RW_QUOTE_LIST(...) #__VA_ARGS__
#define RW_CFI_ESCAPE(...)                                                     \
  asm volatile(".cfi_escape " RW_QUOTE_LIST(__VA_ARGS__))
#define RW_DESCRIBE_WAY_BACK() RW_CFI_ESCAPE(RW_WAY_BACK_CFI)

#endif

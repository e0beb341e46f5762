// Declares the hooks, for the runtime files that define them.
#ifndef RACEWINDOW_ABI_HOOKS_H
#define RACEWINDOW_ABI_HOOKS_H

#include <cstddef>
#include <cstdint>

#define RW_HOOK(Result, Name, Parameters)                                      \
  extern "C"                                                                   \
      [[gnu::visibility("default")]] Result __racewindow_##Name Parameters;
#include "abi/Hooks.def"

#endif

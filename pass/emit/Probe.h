// A probe is a check or a frame update: code that appends one word to the log.
#ifndef RACEWINDOW_PASS_EMIT_PROBE_H
#define RACEWINDOW_PASS_EMIT_PROBE_H

#include "emit/Assembly.h"

namespace racewindow {

struct Probe {
  enum class Kind : uint8_t { Enter, Land, Check, Leave };

  Kind What;
  llvm::Instruction *At; ///< It goes just before this.
  const Site *Checked = nullptr;
  bool IsInline = false;
};

/// The Enter probe is the first. Probes at one place run in this order.
struct FunctionProbes {
  llvm::Function *F;
  std::vector<Probe> Probes;
};

} // namespace racewindow

#endif

// The calling thread's stack, from the frames that instrumented functions push.
#ifndef RACEWINDOW_DETECT_STACK_H
#define RACEWINDOW_DETECT_STACK_H

#include "abi/Abi.h"
#include "support/Chain.h"

namespace racewindow {

/// The callers of the innermost instrumented function. Costs one lookup for
/// each frame pushed since the last call.
StackId currentCallers();

inline StackId currentStack(Pc Top) {
  return extendChain(currentCallers(), Top);
}

/// What the frame at \p Level of any thread last held; 0 if unknown.
Pc returnAddressAt(const abi::FastState &State, uint32_t Level);

/// The frames of a context that is switched out, as by swapcontext.
struct SavedFrames {
  StackId Callers = EmptyChain;
  uint32_t Depth = 0;
};

SavedFrames saveFrames();
void restoreFrames(SavedFrames Saved);

} // namespace racewindow

#endif

// Keeps the program's vector registers safe from the rest of the runtime.
#ifndef RACEWINDOW_DETECT_VECTORS_H
#define RACEWINDOW_DETECT_VECTORS_H

namespace racewindow {

/// Calls \p Function with all vector and floating-point state saved. The miss
/// hook preserves that state only because this folder and support/ never touch
/// it, so every call from here to a higher layer or to libc goes through this.
void callWithVectorsSaved(void (*Function)(void *), void *Argument);

template <typename Callable> void callWithVectorsSaved(Callable Function) {
  callWithVectorsSaved(
      [](void *Erased) { (*static_cast<Callable *>(Erased))(); }, &Function);
}

} // namespace racewindow

#endif

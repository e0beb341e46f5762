// Signal handlers run at once, as they would natively, unless the signal
// interrupts the runtime. Then it is sent again when the runtime is done.
#ifndef RACEWINDOW_INTERCEPT_THREADS_SIGNALS_H
#define RACEWINDOW_INTERCEPT_THREADS_SIGNALS_H

#include <csignal>
#include <cstdint>

namespace racewindow {

/// glibc cancels threads with the first, and changes their ids with the second.
constexpr int CancelSignal = __SIGRTMIN;
constexpr int SetIdSignal = __SIGRTMIN + 1;

/// For a handler: returns whether it has put the signal off.
bool deferIfInRuntime(int Signal, siginfo_t *Info, void *Context);

/// Whether the program has ever installed a handler.
bool hasSignalHandlers();

/// Lets in the signals that were put off. Called outside any scope.
void deliverDeferredSignals();

/// Blocks all the signals that a program can handle, and returns the old mask.
uint64_t blockSignals();
void setSignalMask(uint64_t Mask);

} // namespace racewindow

#endif

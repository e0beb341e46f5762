// Linked into each program of stress.py. The handler does what real ones do: it
// counts, releases and acquires. SIGURG is ignored until it is installed.
#include <signal.h>
#include <stdatomic.h>

static _Thread_local volatile sig_atomic_t OwnCount;
static _Thread_local atomic_long OwnReleases;
static atomic_long Count;

static void countSignal(int Signal) {
  OwnCount += Signal;
  // On the thread's own variable, so that it cannot hide a missing edge.
  atomic_fetch_add(&OwnReleases, 1);
  atomic_fetch_add_explicit(&Count, 1, memory_order_relaxed);
}

__attribute__((constructor)) static void installHandler(void) {
  const struct sigaction Action = {.sa_handler = countSignal,
                                   .sa_flags = SA_RESTART};
  sigaction(SIGURG, &Action, 0);
}

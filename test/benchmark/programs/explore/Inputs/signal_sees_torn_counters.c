// WHAT: The only thread moves buffers between two atomic counters with SIGUSR1 unblocked, so the handler can run between the two updates and see a wrong total.
// EXPECT: assertion
// EXPLORE: --signal SIGUSR1
#include <assert.h>
#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

enum { BUFFERS = 4 };
static atomic_int idle = BUFFERS, busy;
static atomic_int bad_reports;

static void report(int sig) {
  (void)sig;
  if (atomic_load(&idle) + atomic_load(&busy) != BUFFERS) atomic_fetch_add(&bad_reports, 1);
}

int main(void) {
  struct sigaction action = {.sa_handler = report};
  sigemptyset(&action.sa_mask);
  sigaction(SIGUSR1, &action, NULL);
  for (int i = 0; i < BUFFERS; i++) {
    atomic_fetch_sub(&idle, 1);
    atomic_fetch_add(&busy, 1);
  }
  raise(SIGUSR1);  // a final report, at a harmless moment
  assert(atomic_load(&bad_reports) == 0);
  return 0;
}

// Handlers run as they would natively, are checked, and may synchronize.
// RUN: %rwcc -g -O1 -Wno-deprecated-declarations %s -o %t
// RUN: %t 2>&1 | count 0
// RUN: %exits 66 %t raceInHandler 2>&1 | FileCheck %s --check-prefixes=CHECK,HANDLER
// RUN: %exits 66 %t raceAfterJumps 2>&1 | FileCheck %s
// RUN: %exits 66 %t raceAfterFaultInAtomic 2>&1 | FileCheck %s
// CHECK: data race on 'Data'
#include "Inputs/scenario.h"

#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>

volatile int Data;
int Handled, IsOver;
sem_t Posted;

static void install(int Signal, void (*Handler)(int), int Flags) {
  const struct sigaction Action = {.sa_handler = Handler, .sa_flags = Flags};
  assert(!sigaction(Signal, &Action, NULL));
}

static void count(int Signal) {
  __atomic_fetch_add(&Handled, 1, __ATOMIC_SEQ_CST);
}

QUIET(actionsReadBackAsSet) {
  struct sigaction Old;
  install(SIGUSR1, count, SA_RESETHAND);
  sigaction(SIGUSR1, NULL, &Old);
  assert(Old.sa_handler == count && (Old.sa_flags & SA_RESETHAND) &&
         !(Old.sa_flags & SA_SIGINFO));
  raise(SIGUSR1);
  assert(Handled == 1 && signal(SIGUSR1, count) == SIG_DFL);
  assert(signal(SIGUSR1, SIG_IGN) == count);
  assert(signal(SIGKILL, count) == SIG_ERR && errno == EINVAL);
  assert(signal(1000, count) == SIG_ERR);
  assert(sigset(SIGUSR1, count) == SIG_IGN && sigset(SIGUSR1, count) == count);
  raise(SIGUSR1);
  assert(Handled == 2);
}

static char SignalStack[1 << 17];
static int Received[200];

static void post(int Signal, siginfo_t *Info, void *Context) {
  assert((size_t)((char *)__builtin_frame_address(0) - SignalStack) <
         sizeof SignalStack);
  ++Received[Info->si_value.sival_int];
  count(Signal);
  sem_post(&Posted);
}

static void *stayInRuntime(void *Unused) {
  sigaltstack(&(stack_t){SignalStack, 0, sizeof SignalStack}, NULL);
  for (pass_turn(); !__atomic_load_n(&IsOver, __ATOMIC_SEQ_CST);) {
    count(0);
    void *volatile Block = malloc(8);
    free(Block);
  }
  return Unused;
}

// Most of these interrupt the runtime. None is lost, and each has its data and
// its stack.
QUIET(deferredSignals) {
  const struct sigaction Action = {.sa_sigaction = post,
                                   .sa_flags = SA_SIGINFO | SA_ONSTACK};
  sem_init(&Posted, 0, 0);
  sigaction(SIGUSR1, &Action, NULL);
  const pthread_t Other = spawn(stayInRuntime, NULL);
  await_turn(1);
  for (int I = 0; I < 200; ++I) {
    pthread_sigqueue(Other, SIGUSR1, (union sigval){.sival_int = I});
    sem_wait(&Posted);
    assert(Received[I] == 1);
  }
  __atomic_store_n(&IsOver, 1, __ATOMIC_SEQ_CST);
  join(Other);
}

static void *takeSignal(void *Set) {
  int Signal;
  assert(!sigwait(Set, &Signal) && Data == 1);
  return NULL;
}

QUIET(signalAsMessage) {
  sigset_t Set;
  sigemptyset(&Set);
  sigaddset(&Set, SIGUSR1);
  install(SIGUSR2, count, 0);
  pthread_sigmask(SIG_BLOCK, &Set, NULL);
  const pthread_t Other = spawn(takeSignal, &Set);
  Data = 1;
  pthread_kill(Other, SIGUSR1);
  join(Other);
}

static void *writeData(void *Unused) {
  Data = 1;
  pass_turn();
  return Unused;
}

static void raceWith(void (*Access)(void)) {
  const pthread_t Other = spawn(writeData, NULL);
  await_turn(1);
  Access();
  join(Other);
}

// HANDLER: #0 onSignal {{.*}}signals.c:[[@LINE+1]]
static void onSignal(int Signal) { Data = 2; }
static void raiseSignal(void) { raise(SIGUSR1); }
static void writeAgain(void) { Data = 2; }

SCENARIO(raceInHandler) {
  install(SIGUSR1, onSignal, 0);
  raceWith(raiseSignal);
}

sigjmp_buf Escape;

static void jumpWithinThenOut(int Signal) {
  jmp_buf Inner;
  if (!setjmp(Inner))
    longjmp(Inner, 1);
  siglongjmp(Escape, 1);
}

void AnnotateIgnoreWritesBegin(const char *, int);
void AnnotateIgnoreWritesEnd(const char *, int);

static void jumpOutOfHandlers(void) {
  sigaltstack(&(stack_t){SignalStack, 0, sizeof SignalStack}, NULL);
  install(SIGUSR1, jumpWithinThenOut, SA_ONSTACK);
  install(SIGUSR2, jumpWithinThenOut, 0);
  for (volatile int I = 0; I < 100; ++I)
    if (!sigsetjmp(Escape, 1))
      raise(I % 2 ? SIGUSR1 : SIGUSR2);
}

SCENARIO(raceAfterJumps) {
  jumpOutOfHandlers();
  raceWith(writeAgain);
}

// Only leaving a handler brings back what the interrupted code had set.
QUIET(ignoredRaceAfterJumps) {
  AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
  jumpOutOfHandlers();
  raceWith(writeAgain);
  AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
}

SCENARIO(raceAfterFaultInAtomic) {
  int *Forbidden = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  install(SIGSEGV, jumpWithinThenOut, 0);
  for (volatile int I = 0; I < 2; ++I)
    if (!sigsetjmp(Escape, 1))
      __atomic_fetch_add(Forbidden, 1, __ATOMIC_SEQ_CST);
  raceWith(writeAgain);
}

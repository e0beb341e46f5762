// A copy of the process works and is checked, whatever other threads do.
// RUN: %rwcc -g -O1 %s -o %t
// RUN: %t 2>&1 | count 0
// RUN: %t raceInChild 2>&1 | FileCheck %s
// RUN: %exits 66 %t raceAfterVfork 2>&1 | FileCheck %s --check-prefixes=CHECK,VFORK
// RUN: %exits 66 %t writeAfterRegistering 2>&1 | FileCheck %s
// CHECK: data race on 'Data'
#include "Inputs/scenario.h"

#include <sys/syscall.h>

volatile int Data;
int Counter, IsOver;
pthread_mutex_t Mutex = PTHREAD_MUTEX_INITIALIZER;

static void *increment(void *Unused) {
  ++Data;
  pass_turn();
  return Unused;
}

static int useRuntime(void *Unused) {
  for (int I = 0; I < 100; ++I)
    __atomic_fetch_add(&Counter, 1, __ATOMIC_SEQ_CST);
  return 0;
}

static void *stayBusy(void *Unused) {
  while (!__atomic_load_n(&IsOver, __ATOMIC_RELAXED)) {
    useRuntime(NULL);
    FILE *Stream = tmpfile();
    fputs("text", Stream);
    fflush(NULL);
    fclose(Stream);
  }
  return Unused;
}

static void finishChild(pid_t Child) {
  if (!Child)
    _exit(useRuntime(NULL));
  assert(!statusOf(Child));
}

QUIET(everyKindOfFork) {
  static char Stack[1 << 18];
  const pthread_t Others[] = {spawn(stayBusy, NULL), spawn(stayBusy, NULL)};
  for (int I = 0; I < 8; ++I) {
    finishChild(fork());
    finishChild(_Fork());
    finishChild(syscall(SYS_fork));
    finishChild(clone(useRuntime, Stack + sizeof Stack, SIGCHLD, NULL));
    finishChild(clone(useRuntime, Stack + sizeof Stack,
                      CLONE_VM | CLONE_VFORK | SIGCHLD, NULL));
  }
  __atomic_store_n(&IsOver, 1, __ATOMIC_RELAXED);
  join(Others[0]);
  join(Others[1]);
}

static void lock(void) { pthread_mutex_lock(&Mutex); }
static void unlock(void) { pthread_mutex_unlock(&Mutex); }

static void readData(void) { (void)Data; }

static void *registerHandler(void *WritesLate) {
  Data = 1;
  pthread_atfork(readData, readData, NULL);
  if (WritesLate)
    Data = 2;
  pass_turn();
  return NULL;
}

static void forkAfterRegistration(void *WritesLate) {
  const pthread_t Other = spawn(registerHandler, WritesLate);
  await_turn(1);
  finishChild(fork());
  join(Other);
}

QUIET(writeBeforeRegistering) { forkAfterRegistration(NULL); }
SCENARIO(writeAfterRegistering) { forkAfterRegistration(&Counter); }

QUIET(threadsInChild) {
  pthread_atfork(lock, unlock, unlock);
  const pthread_t Other = spawn(increment, NULL);
  await_turn(1);
  const pid_t Child = fork();
  if (!Child) {
    lock();
    join(spawn(increment, NULL));
    exit(Data != 2);
  }
  assert(!statusOf(Child));
  join(Other);
}

pthread_once_t Once = PTHREAD_ONCE_INIT;

static void initialize(void) {
  pass_turn();
  await_turn(2);
}

static void *runOnce(void *Unused) {
  pthread_once(&Once, initialize);
  return Unused;
}

QUIET(onceUnderWay) {
  const pthread_t Other = spawn(runOnce, NULL);
  await_turn(1);
  const pid_t Child = fork();
  if (!Child)
    runOnce(NULL);
  finishChild(Child);
  pass_turn();
  join(Other);
}

__attribute__((noinline)) static void race(void) {
  const pthread_t Other = spawn(increment, NULL);
  await_turn(1);
  ++Data;
  join(Other);
}

SCENARIO(raceInChild) {
  const pid_t Child = fork();
  if (!Child) {
    race();
    exit(0);
  }
  assert(statusOf(Child) == 66);
}

__attribute__((noinline)) static void failToExecute(volatile int *Error) {
  execl("/", "/", NULL);
  *Error = errno;
  _exit(3);
}

// VFORK: #0 race
// VFORK-NOT: failToExecute
// VFORK: #1 raceAfterVfork
// VFORK-NEXT: #2 main
SCENARIO(raceAfterVfork) {
  volatile int Error = 0;
  const pid_t Child = vfork();
  if (!Child)
    failToExecute(&Error);
  assert(Error == EACCES);
  race();
  assert(statusOf(Child) == 3);
}

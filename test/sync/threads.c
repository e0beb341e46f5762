// The start and end of threads, however they come about.
// RUN: %rwcc -g -O1 %s -o %t
// RUN: %t 2>&1 | count 0
// RUN: %exits 66 %t unjoinedDestructor 2>&1 | FileCheck %s --check-prefix=DATA
// RUN: %exits 66 %t writeAfterArming 2>&1 | FileCheck %s --check-prefix=DATA
// RUN: %exits 66 %t raceAfterMainEnds 2>&1 | FileCheck %s --check-prefix=DATA
// RUN: %exits 66 %t onMainStack 2>&1 | FileCheck %s --check-prefix=MAIN
// RUN: %exits 66 %t onOtherStack 2>&1 | FileCheck %s --check-prefix=STACK
// RUN: %exits 66 %t onThreadLocal 2>&1 | FileCheck %s --check-prefix=TLS
// DATA: data race on 'Data'
#include "Inputs/scenario.h"

#include <semaphore.h>
#include <signal.h>
#include <threads.h>

volatile int Data;
_Thread_local volatile int Own;
pthread_mutex_t Mutex = PTHREAD_MUTEX_INITIALIZER;
sem_t Done;

static void *increment(void *Counter) {
  ++*(volatile int *)Counter;
  pass_turn();
  return Counter;
}

static int incrementInC11(void *Counter) { return increment(Counter), -7; }

QUIET(everyJoin) {
  const struct timespec Far = {1L << 32, 0};
  void *Result = NULL;
  const pthread_t Tried = spawn(increment, (void *)&Data);
  while (pthread_tryjoin_np(Tried, &Result) == EBUSY)
    sched_yield();
  assert(Result == &Data);
  assert(!pthread_timedjoin_np(spawn(increment, Result), NULL, &Far));
  assert(!pthread_clockjoin_np(spawn(increment, Result), NULL, CLOCK_MONOTONIC,
                               &Far));
  thrd_t C11;
  int Code = 0;
  assert(thrd_create(&C11, incrementInC11, Result) == thrd_success);
  assert(thrd_join(C11, &Code) == thrd_success && Code == -7 && Data == 4);
}

QUIET(failedCreation) {
  pthread_attr_t Attributes;
  pthread_attr_init(&Attributes);
  pthread_attr_setstacksize(&Attributes, 1UL << 60);
  pthread_t Thread;
  assert(pthread_create(&Thread, &Attributes, increment, NULL));
  join(spawn(increment, (void *)&Data));
}

pthread_key_t Key;

static void destroyTwice(void *Round) {
  if (Round == &Key)
    pthread_setspecific(Key, &Done);
  else
    increment((void *)&Data);
}

static void *setKey(void *Unused) {
  pthread_setspecific(Key, &Key);
  pthread_exit(Unused);
}

QUIET(joinedDestructor) {
  pthread_key_create(&Key, destroyTwice);
  join(spawn(setKey, NULL));
  ++Data;
}

SCENARIO(unjoinedDestructor) {
  pthread_key_create(&Key, destroyTwice);
  pthread_detach(spawn(setKey, NULL));
  await_turn(1);
  ++Data;
}

static void *useOwnMemory(void *Unused) {
  volatile int Local = 0;
  increment((void *)&Own);
  increment((void *)&Local);
  return Unused;
}

QUIET(recycledStacks) {
  for (int I = 1; I <= 600; ++I) {
    pthread_detach(spawn(useOwnMemory, NULL));
    await_turn(2 * I);
  }
}

pthread_barrier_t Barrier;

static void *meet(void *Cell) {
  *(int *)Cell = 1;
  pthread_barrier_wait(&Barrier);
  return NULL;
}

QUIET(aThousandAtOnce) {
  enum { Count = 1000 };
  static int Cells[Count];
  static pthread_t Threads[Count];
  pthread_barrier_init(&Barrier, NULL, Count + 1);
  for (int I = 0; I < Count; ++I)
    Threads[I] = spawn(meet, &Cells[I]);
  pthread_barrier_wait(&Barrier);
  for (int I = 0; I < Count; ++I) {
    assert(Cells[I]);
    join(Threads[I]);
  }
}

static void unlock(void *Held) {
  ++Data;
  pthread_mutex_unlock(Held);
}

static void *waitForGood(void *Unused) {
  static pthread_cond_t Never = PTHREAD_COND_INITIALIZER;
  pthread_mutex_lock(&Mutex);
  pthread_cleanup_push(unlock, &Mutex);
  for (pass_turn();;)
    pthread_cond_wait(&Never, &Mutex);
  pthread_cleanup_pop(0);
  return Unused;
}

static void *joinOther(void *Thread) {
  pass_turn();
  join(*(pthread_t *)Thread);
  return NULL;
}

static void cancel(pthread_t Thread) {
  void *Result = NULL;
  pthread_cancel(Thread);
  assert(!pthread_join(Thread, &Result) && Result == PTHREAD_CANCELED);
}

QUIET(cancelledWaits) {
  pthread_t Waiter = spawn(waitForGood, NULL);
  const pthread_t Joiner = spawn(joinOther, &Waiter);
  await_turn(2);
  pthread_mutex_lock(&Mutex);
  unlock(&Mutex);
  cancel(Joiner);
  cancel(Waiter);
  pthread_mutex_lock(&Mutex);
  unlock(&Mutex);
}

static void *countForGood(void *Counter) {
  pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
  for (pass_turn();;)
    __atomic_fetch_add((int *)Counter, 1, __ATOMIC_SEQ_CST);
}

// Most of such a thread's time is spent under a lock of the runtime.
QUIET(cancelledAtAnyMoment) {
  static int Counter;
  for (int I = 1; I <= 20; ++I) {
    const pthread_t Thread = spawn(countForGood, &Counter);
    await_turn(I);
    cancel(Thread);
    __atomic_fetch_add(&Counter, 1, __ATOMIC_SEQ_CST);
  }
}

static void *turnAsynchronous(void *Unused) {
  pthread_mutex_lock(&Mutex);
  pthread_cleanup_push(unlock, &Mutex);
  ++Data;
  pass_turn();
  pthread_cancel(pthread_self());
  pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
  pthread_cleanup_pop(0);
  return Unused;
}

QUIET(cancelledOnTurningAsynchronous) {
  const pthread_t Other = spawn(turnAsynchronous, NULL);
  await_turn(1);
  pthread_mutex_lock(&Mutex);
  unlock(&Mutex);
  cancel(Other);
}

static void onTimer(union sigval Unused) {
  await_turn(1);
  ++Data;
  sem_post(&Done);
}

static void runTimer(int WritesLate) {
  struct sigevent Event = {.sigev_notify = SIGEV_THREAD,
                           .sigev_notify_function = onTimer};
  timer_t Timer;
  sem_init(&Done, 0, 0);
  assert(!timer_create(CLOCK_MONOTONIC, &Event, &Timer));
  for (int I = 0; I < 5; ++I) {
    ++Data;
    timer_settime(Timer, 0, &(struct itimerspec){.it_value = {0, 1}}, NULL);
    if (WritesLate)
      ++Data;
    pass_turn();
    sem_wait(&Done);
  }
}

QUIET(threadsThatLibcStarts) { runTimer(0); }
SCENARIO(writeAfterArming) { runTimer(1); }

pthread_t MainThread;

static void *outliveMain(void *Races) {
  join(MainThread);
  ++Data;
  if (Races) {
    pthread_detach(spawn(increment, (void *)&Data));
    await_turn(1);
    ++Data;
  }
  return NULL;
}

static void endMain(void *Races) {
  MainThread = pthread_self();
  spawn(outliveMain, Races);
  ++Data;
  pthread_exit(NULL);
}

QUIET(joinOfMain) { endMain(NULL); }
SCENARIO(raceAfterMainEnds) { endMain(&Done); }

static void *raceOn(void *Counter) {
  volatile int Local = 0;
  Counter = Counter == &Own ? Counter : (void *)&Local;
  pthread_setname_np(pthread_self(), "owner");
  const pthread_t Other = spawn(increment, Counter);
  await_turn(1);
  increment(Counter);
  join(Other);
  return NULL;
}

static void *raceOnOwn(void *Unused) { return raceOn((void *)&Own); }

// MAIN: Location: {{.*}}stack of the main thread
SCENARIO(onMainStack) { raceOn(NULL); }
// STACK: Location: {{.*}}stack of thread 1 {{.*}}owner
SCENARIO(onOtherStack) { join(spawn(raceOn, NULL)); }
// TLS: Location: a thread-local variable of thread 1
SCENARIO(onThreadLocal) { join(spawn(raceOnOwn, NULL)); }

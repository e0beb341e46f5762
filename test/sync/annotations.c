// ThreadSanitizer's annotations mean here what they mean there.
// REQUIRES: tsan-headers
// RUN: %rwcc -g -O1 %s -o %t
// RUN: %t 2>&1 | count 0
// RUN: %exits 66 %t otherAddress 2>&1 | FileCheck %s
// RUN: %exits 66 %t ignoredSync 2>&1 | FileCheck %s
// RUN: %exits 66 %t afterIgnoring 2>&1 | FileCheck %s
// RUN: %exits 66 %t externalAccesses 2>&1 | FileCheck %s
// RUN: %exits 66 %t writeUnderCustomReadLock 2>&1 | FileCheck %s
// RUN: %exits 66 %t customInversion 2>&1 | FileCheck %s --check-prefix=ORDER
// RUN: %exits 66 %t customDeadlock 2>&1 | FileCheck %s --check-prefix=DEADLOCK
// RUN: %exits 66 %t heldWhereForbidden 2>&1 | FileCheck %s --check-prefix=HELD
// RUN: %exits 66 %t hooks 2>&1 | FileCheck %s --check-prefix=HOOKS
// RUN: %t forgiven 2>&1 | FileCheck %s
// CHECK: data race on 'Data'
#include "Inputs/scenario.h"

#include <sanitizer/tsan_interface.h>

#define HERE __FILE__, __LINE__
void AnnotateHappensBefore(const char *, int, void *);
void AnnotateHappensAfter(const char *, int, void *);
void AnnotateIgnoreSyncBegin(const char *, int);
void AnnotateIgnoreWritesBegin(const char *, int);
void AnnotateIgnoreWritesEnd(const char *, int);
void AnnotateBenignRaceSized(const char *, int, volatile void *, size_t,
                             const char *);
void AnnotateRWLockAcquired(const char *, int, void *, long);
void AnnotateRWLockReleased(const char *, int, void *, long);

volatile int Data;
int Names[2];

// Two unordered threads run the body, with Turn 0 and then with Turn 1.
#define TWICE(Kind, Name)                                                      \
  static void Name##Step(int Turn);                                            \
  static void *Name##First(void *Unused) {                                     \
    return Name##Step(0), pass_turn(), await_turn(2), Unused;                  \
  }                                                                            \
  Kind(Name) {                                                                 \
    const pthread_t Other = spawn(Name##First, NULL);                          \
    await_turn(1), Name##Step(1), pass_turn(), join(Other);                    \
  }                                                                            \
  static void Name##Step(int Turn)

static void writeBetweenEdges(void *Name) {
  __tsan_acquire(Name);
  ++Data;
  __tsan_release(Name);
}

TWICE(QUIET, sameAddress) { writeBetweenEdges(Names); }
TWICE(SCENARIO, otherAddress) { writeBetweenEdges(&Names[Turn]); }

TWICE(QUIET, olderSpelling) {
  AnnotateHappensAfter(HERE, (void *)1);
  ++Data;
  AnnotateHappensBefore(HERE, (void *)1);
}

TWICE(SCENARIO, ignoredSync) {
  AnnotateIgnoreSyncBegin(HERE);
  writeBetweenEdges(Names);
}

TWICE(QUIET, whileIgnoring) {
  AnnotateIgnoreWritesBegin(HERE);
  ++Data;
  AnnotateIgnoreWritesEnd(HERE);
}

TWICE(SCENARIO, afterIgnoring) {
  AnnotateIgnoreWritesBegin(HERE);
  AnnotateIgnoreWritesEnd(HERE);
  AnnotateIgnoreWritesEnd(HERE);
  ++Data;
}

TWICE(QUIET, benign) {
  AnnotateBenignRaceSized(HERE, &Data, sizeof Data, "a statistic");
  ++Data;
}

TWICE(SCENARIO, externalAccesses) {
  __tsan_external_write((void *)&Data, NULL, __tsan_external_register_tag("T"));
}

// Its plain accesses would race, if they were seen.
volatile int Locks[2];

static void lock(int Which, unsigned Flags) {
  __tsan_mutex_pre_lock((void *)&Locks[Which], Flags);
  while (Locks[Which])
    sched_yield();
  Locks[Which] = 1;
  __tsan_mutex_post_lock((void *)&Locks[Which], Flags, 0);
}

static void unlock(int Which, unsigned Flags) {
  __tsan_mutex_pre_unlock((void *)&Locks[Which], Flags);
  Locks[Which] = 0;
  __tsan_mutex_post_unlock((void *)&Locks[Which], Flags);
}

TWICE(QUIET, customLock) { lock(0, 0), ++Data, unlock(0, 0); }

TWICE(SCENARIO, writeUnderCustomReadLock) {
  lock(0, __tsan_mutex_read_lock), ++Data, unlock(0, __tsan_mutex_read_lock);
}

// ORDER: SUMMARY: RaceWindow: lock-order inversion
TWICE(SCENARIO, customInversion) {
  lock(Turn, 0), lock(!Turn, 0), unlock(0, 0), unlock(1, 0);
}

static void *lockCrosswise(void *First) {
  lock(!!First, 0), pass_turn(), await_turn(2), lock(!First, 0);
  return NULL;
}

// DEADLOCK: SUMMARY: RaceWindow: deadlock
SCENARIO(customDeadlock) { spawn(lockCrosswise, Names), lockCrosswise(NULL); }

TWICE(QUIET, annotatedWrapperOfMutex) {
  static pthread_mutex_t Mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&Mutex);
  AnnotateRWLockAcquired(HERE, &Mutex, 1);
  ++Data;
  AnnotateRWLockReleased(HERE, &Mutex, 1);
  pthread_mutex_unlock(&Mutex);
}

QUIET(allLevelsAtOnce) {
  for (int Levels = 3, Round = 0; Round < 2; ++Round) {
    __tsan_mutex_pre_lock(Names, 0);
    __tsan_mutex_post_lock(Names, __tsan_mutex_recursive_lock, Levels);
    Levels = __tsan_mutex_pre_unlock(Names, __tsan_mutex_recursive_unlock);
    __tsan_mutex_post_unlock(Names, 0);
    assert(Levels == 3);
    __tsan_check_no_mutexes_held();
  }
}

// HELD: mutex misuse on {{.*}}: a mutex is held where none may be
SCENARIO(heldWhereForbidden) { lock(0, 0), __tsan_check_no_mutexes_held(); }

int IsInitialized, Forgives;

void __tsan_on_initialize(void) { IsInitialized = 1; }
int __tsan_on_finalize(int HasFailed) { return HasFailed && !Forgives; }
static void onDeath(void) { fputs("last words\n", stderr); }

SCENARIO(forgiven) { Forgives = 1, otherAddress(); }

SCENARIO(hooks) {
  assert(IsInitialized);
  __sanitizer_set_death_callback(onDeath);
  // HOOKS: #0 hooks {{.*}}annotations.c:[[@LINE+2]]
  // HOOKS-NEXT: #1 main
  __sanitizer_print_stack_trace();
  // HOOKS: SUMMARY
  // HOOKS: last words
  otherAddress();
}

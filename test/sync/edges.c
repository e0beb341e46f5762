// Every variant of every wait orders what it should, and no more.
// RUN: %rwcc -g -O1 %s -o %t
// RUN: %t 2>&1 | count 0
// RUN: %exits 66 %t betweenReaders 2>&1 | FileCheck %s
// RUN: %exits 66 %t afterFailedTry 2>&1 | FileCheck %s
// RUN: %exits 66 %t signalWithoutMutex 2>&1 | FileCheck %s
// RUN: %exits 66 %t withinOneBarrierRound 2>&1 | FileCheck %s
// RUN: %exits 66 %t throughReplacedMutex 2>&1 | FileCheck %s
// RUN: %exits 66 %t besideFutex 2>&1 | FileCheck %s
// CHECK: data race on 'Data'
#include "Inputs/scenario.h"

#include <linux/futex.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <threads.h>

volatile int Data;
int IsReady;
pthread_mutex_t Mutex = PTHREAD_MUTEX_INITIALIZER;
pthread_mutex_t Recursive = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
pthread_rwlock_t RwLock = PTHREAD_RWLOCK_INITIALIZER;
pthread_cond_t Condition = PTHREAD_COND_INITIALIZER;
pthread_spinlock_t Spin;
pthread_barrier_t Barrier;
sem_t Semaphore;
mtx_t C11Mutex;
cnd_t C11Condition;
const struct timespec Far = {1L << 32, 0}, Past = {0, 0};

// One thread runs First, then the main thread runs Second, and both touch Data.
#define IN_TURN(Kind, Name, First, Second)                                     \
  static void *Name##First_(void *Unused) {                                    \
    First;                                                                     \
    pass_turn();                                                               \
    await_turn(2);                                                             \
    return Unused;                                                             \
  }                                                                            \
  Kind(Name) {                                                                 \
    pthread_spin_init(&Spin, 0);                                               \
    sem_init(&Semaphore, 0, 0);                                                \
    mtx_init(&C11Mutex, mtx_timed);                                            \
    const pthread_t Other = spawn(Name##First_, NULL);                         \
    await_turn(1);                                                             \
    Second;                                                                    \
    pass_turn();                                                               \
    join(Other);                                                               \
  }

#define LOCKED(Lock, Access, Unlock) (assert(!Lock), Access, assert(!Unlock))
#define EXCLUSIVE(Name, Lock, Unlock)                                          \
  IN_TURN(QUIET, Name, LOCKED(Lock, ++Data, Unlock),                           \
          LOCKED(Lock, ++Data, Unlock))
#define MUTEX(Name, Lock) EXCLUSIVE(Name, Lock, pthread_mutex_unlock(&Mutex))
#define WRITER(Name, Lock) EXCLUSIVE(Name, Lock, pthread_rwlock_unlock(&RwLock))
#define READING(Lock, Access)                                                  \
  LOCKED(Lock, Access, pthread_rwlock_unlock(&RwLock))
#define WRITING READING(pthread_rwlock_wrlock(&RwLock), ++Data)
#define READER(Name, Lock)                                                     \
  IN_TURN(QUIET, Name##First, READING(Lock, (void)Data), WRITING)              \
  IN_TURN(QUIET, Name##Second, WRITING, READING(Lock, (void)Data))
#define POSTED(Name, Wait)                                                     \
  IN_TURN(QUIET, Name, (++Data, sem_post(&Semaphore)), (assert(!Wait), ++Data))

MUTEX(lock, pthread_mutex_lock(&Mutex))
MUTEX(tryLock, pthread_mutex_trylock(&Mutex))
MUTEX(timedLock, pthread_mutex_timedlock(&Mutex, &Far))
MUTEX(clockLock, pthread_mutex_clocklock(&Mutex, CLOCK_MONOTONIC, &Far))
WRITER(writeLock, pthread_rwlock_wrlock(&RwLock))
WRITER(tryWrite, pthread_rwlock_trywrlock(&RwLock))
WRITER(timedWrite, pthread_rwlock_timedwrlock(&RwLock, &Far))
WRITER(clockWrite, pthread_rwlock_clockwrlock(&RwLock, CLOCK_MONOTONIC, &Far))
READER(readLock, pthread_rwlock_rdlock(&RwLock))
READER(tryRead, pthread_rwlock_tryrdlock(&RwLock))
READER(timedRead, pthread_rwlock_timedrdlock(&RwLock, &Far))
READER(clockRead, pthread_rwlock_clockrdlock(&RwLock, CLOCK_MONOTONIC, &Far))
EXCLUSIVE(spin, pthread_spin_lock(&Spin), pthread_spin_unlock(&Spin))
EXCLUSIVE(trySpin, pthread_spin_trylock(&Spin), pthread_spin_unlock(&Spin))
EXCLUSIVE(c11Lock, mtx_lock(&C11Mutex), mtx_unlock(&C11Mutex))
EXCLUSIVE(c11Try, mtx_trylock(&C11Mutex), mtx_unlock(&C11Mutex))
EXCLUSIVE(c11Timed, mtx_timedlock(&C11Mutex, &Far), mtx_unlock(&C11Mutex))
EXCLUSIVE(recursive,
          (pthread_mutex_lock(&Recursive), pthread_mutex_lock(&Recursive),
           pthread_mutex_unlock(&Recursive)),
          pthread_mutex_unlock(&Recursive))
POSTED(semWait, sem_wait(&Semaphore))
POSTED(semTry, sem_trywait(&Semaphore))
POSTED(semTimed, sem_timedwait(&Semaphore, &Far))
POSTED(semClock, sem_clockwait(&Semaphore, CLOCK_MONOTONIC, &Far))

static void initialize(void) { ++Data; }
pthread_once_t Once = PTHREAD_ONCE_INIT;
once_flag C11Once = ONCE_FLAG_INIT;
IN_TURN(QUIET, once, pthread_once(&Once, initialize),
        (pthread_once(&Once, initialize), assert(Data == 1)))
IN_TURN(QUIET, c11Once, call_once(&C11Once, initialize),
        (call_once(&C11Once, initialize), assert(Data == 1)))

#define WAITED(Name, Lock, Unlock, Wake, Wait)                                 \
  static void *Name##Waker(void *Unused) {                                     \
    LOCKED(Lock, (IsReady = 1, ++Data, Wake), Unlock);                         \
    return Unused;                                                             \
  }                                                                            \
  QUIET(Name) {                                                                \
    mtx_init(&C11Mutex, mtx_plain);                                            \
    cnd_init(&C11Condition);                                                   \
    Lock;                                                                      \
    const pthread_t Other = spawn(Name##Waker, NULL);                          \
    for (++Data; !IsReady; ++Data)                                             \
      assert(!Wait);                                                           \
    Unlock;                                                                    \
    join(Other);                                                               \
  }
#define POSIX_WAIT(Name, Wait)                                                 \
  WAITED(Name, pthread_mutex_lock(&Mutex), pthread_mutex_unlock(&Mutex),       \
         pthread_cond_signal(&Condition), Wait)
#define C11_WAIT(Name, Wait)                                                   \
  WAITED(Name, mtx_lock(&C11Mutex), mtx_unlock(&C11Mutex),                     \
         cnd_broadcast(&C11Condition), Wait)

POSIX_WAIT(plainWait, pthread_cond_wait(&Condition, &Mutex))
POSIX_WAIT(timedWait, pthread_cond_timedwait(&Condition, &Mutex, &Far))
POSIX_WAIT(clockWait,
           pthread_cond_clockwait(&Condition, &Mutex, CLOCK_MONOTONIC, &Far))
C11_WAIT(c11Wait, cnd_wait(&C11Condition, &C11Mutex))
C11_WAIT(c11TimedWait, cnd_timedwait(&C11Condition, &C11Mutex, &Far))

QUIET(failuresKeepTheirResults) {
  const struct timespec Invalid = {0, -1};
  pthread_mutex_lock(&Mutex);
  assert(pthread_mutex_timedlock(&Mutex, &Past) == ETIMEDOUT);
  assert(pthread_cond_timedwait(&Condition, &Mutex, &Past) == ETIMEDOUT);
  assert(pthread_cond_timedwait(&Condition, &Mutex, &Invalid) == EINVAL);
  pthread_mutex_unlock(&Mutex);
  mtx_init(&C11Mutex, mtx_timed);
  mtx_lock(&C11Mutex);
  assert(mtx_trylock(&C11Mutex) == thrd_busy);
  assert(mtx_timedlock(&C11Mutex, &Past) == thrd_timedout);
  sem_init(&Semaphore, 0, 0);
  assert(sem_trywait(&Semaphore) == -1 && errno == EAGAIN);
  assert(sem_timedwait(&Semaphore, &Past) == -1 && errno == ETIMEDOUT);
  assert(syscall(SYS_futex, &IsReady, FUTEX_WAIT, 1, 0) == -1 &&
         errno == EAGAIN);
}

static void *passRounds(void *Turn) {
  for (long Round = 0; Round < 300; ++Round) {
    if (Round % 3 == (long)Turn)
      ++Data;
    pthread_barrier_wait(&Barrier);
  }
  return NULL;
}

QUIET(acrossBarrierRounds) {
  pthread_barrier_init(&Barrier, NULL, 3);
  const pthread_t Others[] = {spawn(passRounds, (void *)1),
                              spawn(passRounds, (void *)2)};
  passRounds(NULL);
  join(Others[0]);
  join(Others[1]);
}

// The first to leave writes and arrives again, perhaps before the other leaves.
static void *writeBetweenRounds(void *Unused) {
  pthread_barrier_wait(&Barrier);
  Data = 1;
  pthread_barrier_wait(&Barrier);
  return Unused;
}

SCENARIO(withinOneBarrierRound) {
  pthread_barrier_init(&Barrier, NULL, 2);
  const pthread_t Other = spawn(writeBetweenRounds, NULL);
  writeBetweenRounds(NULL);
  join(Other);
}

#define WRITE_AS_READER READING(pthread_rwlock_rdlock(&RwLock), ++Data)
#define WRITE_LOCKED                                                           \
  LOCKED(pthread_mutex_lock(&Mutex), ++Data, pthread_mutex_unlock(&Mutex))

// As a std::mutex is constructed where another was, by code that is not
// checked.
__attribute__((no_sanitize("thread"), noinline)) static void replace(void) {
  for (size_t I = 0; I < sizeof Mutex; ++I)
    ((volatile char *)&Mutex)[I] = 0;
}

IN_TURN(SCENARIO, betweenReaders, WRITE_AS_READER, WRITE_AS_READER)
IN_TURN(SCENARIO, afterFailedTry, (WRITE_LOCKED, pthread_mutex_lock(&Mutex)),
        (assert(pthread_mutex_trylock(&Mutex) == EBUSY), ++Data))
IN_TURN(SCENARIO, signalWithoutMutex, (++Data, pthread_cond_signal(&Condition)),
        (pthread_cond_signal(&Condition), ++Data))
IN_TURN(SCENARIO, throughReplacedMutex, WRITE_LOCKED, (replace(), WRITE_LOCKED))
IN_TURN(SCENARIO, besideFutex,
        (++Data, syscall(SYS_futex, &IsReady, FUTEX_WAKE, 1)),
        (syscall(SYS_futex, &IsReady, FUTEX_WAIT, 1, 0), ++Data))

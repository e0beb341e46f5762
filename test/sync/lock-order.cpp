// An inversion is reported if, and only if, another schedule could deadlock.
// RUN: %rwcxx -std=c++17 -g -O1 %s -o %t
// RUN: %t 2>&1 | count 0
// RUN: %exits 66 %t twoThreads 2>&1 | FileCheck %s --check-prefixes=CHECK,TWO
// RUN: %exits 66 %t threeThreads 2>&1 | FileCheck %s
// RUN: %exits 66 %t behindSharedGate 2>&1 | FileCheck %s
// RUN: %exits 66 %t gateLeftOutOnce 2>&1 | FileCheck %s
// RUN: %exits 66 %t repeatedAfterCreation 2>&1 | FileCheck %s
// RUN: %exits 66 %t retakenAfterWait 2>&1 | FileCheck %s
// RUN: %exits 66 %t deepInside 2>&1 | FileCheck %s
// RUN: %exits 66 %t afterManyShortLivedLocks 2>&1 | FileCheck %s
// RUN: env RACEWINDOW_OPTIONS=lock_order=strict %exits 66 %t oneThread 2>&1 | FileCheck %s
// RUN: env RACEWINDOW_OPTIONS=lock_order=strict %exits 66 %t behindGate 2>&1 | FileCheck %s
// RUN: env RACEWINDOW_OPTIONS=lock_order=strict %t reusedAddresses 2>&1 | count 0
// RUN: env TSAN_OPTIONS=detect_deadlocks=0 %t twoThreads 2>&1 | count 0
#include "Inputs/scenario.h"

#include <condition_variable>
#include <memory>
#include <mutex>
#include <semaphore.h>
#include <shared_mutex>
#include <thread>
#include <vector>

std::mutex A, B, C, Gate;
std::shared_mutex SharedA, SharedB, SharedGate;

template <typename First, typename... Rest>
static void nest(First &Outer, Rest &...Inner) {
  const std::lock_guard Hold(Outer);
  if constexpr (sizeof...(Inner) > 0)
    nest(Inner...);
}

/// Each on a thread of its own, one after another, but unordered.
template <typename... Steps> static void inTurns(Steps... Each) {
  int Turn = 0;
  std::thread Threads[] = {std::thread([Mine = Turn++, Each] {
    await_turn(Mine);
    Each();
    pass_turn();
  })...};
  for (std::thread &Thread : Threads)
    Thread.join();
}

// TWO: Thread 2 locks mutex 'A', holding 'B'
// TWO: Thread 1 locks mutex 'B', holding 'A'
SCENARIO(twoThreads) {
  inTurns([] { nest(A, B); }, [] { nest(B, A); });
}

SCENARIO(threeThreads) {
  inTurns([] { nest(A, B); }, [] { nest(B, C); }, [] { nest(C, A); });
}

QUIET(threeEdgesOfTwoThreads) {
  inTurns([] { nest(A, B), nest(B, C); }, [] { nest(C, A); });
}

QUIET(oneThread) { nest(A, B), nest(B, A); }

QUIET(behindGate) {
  inTurns([] { nest(Gate, A, B); }, [] { nest(Gate, B, A); });
}

SCENARIO(gateLeftOutOnce) {
  inTurns([] { nest(Gate, A, B), nest(A, B); }, [] { nest(Gate, B, A); });
}

static void readThenNest(std::mutex &Outer, std::mutex &Inner) {
  const std::shared_lock Hold(SharedGate);
  nest(Outer, Inner);
}

SCENARIO(behindSharedGate) {
  inTurns([] { readThenNest(A, B); }, [] { readThenNest(B, A); });
}

QUIET(behindGateThatOneWrites) {
  inTurns([] { readThenNest(A, B); }, [] { nest(SharedGate, B, A); });
}

QUIET(onlyReaders) {
  inTurns([] { const std::shared_lock Outer(SharedA), Inner(SharedB); },
          [] { const std::shared_lock Outer(SharedB), Inner(SharedA); });
}

QUIET(withTryLock) {
  inTurns([] { const std::scoped_lock Both(A, B); },
          [] { const std::scoped_lock Both(B, A); });
}

QUIET(acrossCreationAndJoin) {
  nest(A, B);
  std::thread([] { nest(B, A); }).join();
  std::thread([] { nest(A, B); }).join();
}

SCENARIO(repeatedAfterCreation) {
  nest(A, B);
  std::thread Other([] { await_turn(1), nest(B, A); });
  nest(A, B);
  pass_turn();
  Other.join();
}

QUIET(acrossSemaphore) {
  static sem_t Done;
  sem_init(&Done, 0, 0);
  inTurns([] { nest(A, B), sem_post(&Done); },
          [] { sem_wait(&Done), nest(B, A); });
}

QUIET(reusedAddresses) {
  alignas(std::mutex) static char Storage[2][sizeof(std::mutex)];
  // Unchecked, so that the only thing left to report is the order.
  static auto Rebuild = []() __attribute__((no_sanitize("thread"), noinline)) {
    for (volatile char &Byte : Storage[0])
      Byte = 0;
    for (volatile char &Byte : Storage[1])
      Byte = 0;
  };
  static auto &First = reinterpret_cast<std::mutex &>(Storage[0]);
  static auto &Second = reinterpret_cast<std::mutex &>(Storage[1]);
  inTurns([] { nest(First, Second); }, [] { Rebuild(), nest(Second, First); });
}

SCENARIO(retakenAfterWait) {
  inTurns([] { nest(A, B); },
          [] {
            std::unique_lock Outer(A);
            const std::lock_guard Inner(B);
            std::condition_variable().wait_for(Outer, std::chrono::seconds(0));
          });
}

std::vector<std::mutex> Stripes(20000);

static void holdAllStripes(void (*Meanwhile)()) {
  for (std::mutex &Stripe : Stripes)
    Stripe.lock();
  Meanwhile();
  for (std::mutex &Stripe : Stripes)
    Stripe.unlock();
}

QUIET(behindDeepGate) {
  inTurns([] { holdAllStripes([] { nest(A, B); }); },
          [] { holdAllStripes([] {}); }, [] { nest(Stripes[9000], B, A); });
}

SCENARIO(deepInside) {
  inTurns([] { holdAllStripes([] {}); },
          [] { nest(Stripes[15000], Stripes[100]); });
}

SCENARIO(afterManyShortLivedLocks) {
  inTurns(
      [] {
        nest(*std::make_unique<std::mutex>(), A, B);
        for (int I = 0; I < 1000; ++I)
          nest(*std::make_unique<std::mutex>(), B);
      },
      [] { nest(B, A); });
}

// CHECK: SUMMARY: RaceWindow: lock-order inversion

// The thread that a synchronization object lets through may destroy and free it
// at once, whatever the others still have to do inside their calls.
// RUN: %rwcxx -std=c++20 -g -O1 %s -o %t
// RUN: %t 2>&1 | count 0
// DEFINE: %{explore} = %racewindow explore --out %t.schedule --schedules 50 -- %t
// RUN: %{explore} semaphore | FileCheck %s
// RUN: %{explore} condition | FileCheck %s
// RUN: %{explore} once | FileCheck %s
// RUN: %{explore} latch | FileCheck %s
// RUN: %{explore} standardBarrier | FileCheck %s
// RUN: %{explore} standardSemaphore | FileCheck %s
// CHECK: explore: {{no failure in|verified, all}}

// Not so a POSIX barrier, which the others use until they have left it.
// RUN: %exits 66 %{explore} barrier 2>&1 | FileCheck %s --check-prefix=FOUND
// FOUND: SUMMARY: RaceWindow: {{data race|use after free}}
#include "Inputs/scenario.h"

#include <barrier>
#include <condition_variable>
#include <latch>
#include <mutex>
#include <semaphore.h>
#include <semaphore>
#include <thread>

/// Gives two threads a new object in each round. One of them deletes it.
template <typename Object>
static void share(auto First, auto Second, auto... Arguments) {
  for (int Round = 0; Round < 2; ++Round) {
    auto *Shared = new Object(Arguments...);
    std::thread Other(First, Shared);
    Second(Shared);
    Other.join();
  }
}

struct Barrier {
  Barrier() { pthread_barrier_init(&Own, nullptr, 2); }
  bool isLast() { return pthread_barrier_wait(&Own) != 0; }
  pthread_barrier_t Own;
};

SCENARIO(barrier) {
  const auto Meet = [](Barrier *Shared) {
    if (!Shared->isLast())
      return;
    pthread_barrier_destroy(&Shared->Own);
    delete Shared;
  };
  share<Barrier>(Meet, Meet);
}

QUIET(semaphore) {
  struct Semaphore {
    Semaphore() { sem_init(&Own, 0, 0); }
    ~Semaphore() { sem_destroy(&Own); }
    sem_t Own;
  };
  share<Semaphore>([](auto *Shared) { sem_post(&Shared->Own); },
                   [](auto *Shared) { sem_wait(&Shared->Own), delete Shared; });
}

QUIET(condition) {
  static std::mutex Mutex;
  static bool IsDone;
  const auto Wait = [](std::condition_variable *Shared) {
    std::unique_lock Hold(Mutex);
    Shared->wait(Hold, [] { return IsDone; });
    IsDone = false;
  };
  const auto Notify = [](std::condition_variable *Shared, bool Deletes) {
    const std::lock_guard Hold(Mutex);
    IsDone = true;
    Shared->notify_all();
    if (Deletes)
      delete Shared;
  };
  share<std::condition_variable>(Wait,
                                 [&](auto *Shared) { Notify(Shared, true); });
  share<std::condition_variable>(
      [&](auto *Shared) { Notify(Shared, false); },
      [&](auto *Shared) { Wait(Shared), delete Shared; });
}

QUIET(once) {
  static std::binary_semaphore HasBegun(0);
  share<std::once_flag>(
      [](auto *Shared) { std::call_once(*Shared, [] { HasBegun.release(); }); },
      [](auto *Shared) {
        HasBegun.acquire();
        std::call_once(*Shared, abort);
        delete Shared;
      });
}

QUIET(latch) {
  share<std::latch>(
      [](auto *Shared) { Shared->count_down(); },
      [](auto *Shared) { Shared->arrive_and_wait(), delete Shared; }, 2);
}

QUIET(standardBarrier) {
  share<std::barrier<>>(
      [](auto *Shared) { Shared->arrive_and_drop(); },
      [](auto *Shared) { Shared->arrive_and_wait(), delete Shared; }, 2);
}

QUIET(standardSemaphore) {
  share<std::counting_semaphore<>>(
      [](auto *Shared) { Shared->release(); },
      [](auto *Shared) { Shared->acquire(), delete Shared; }, 0);
}

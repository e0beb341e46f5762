// The C++ library's waits, initializations and threads.
// RUN: %rwcxx -std=c++20 -g -O1 %s -o %t
// RUN: %t 2>&1 | count 0
// RUN: %exits 66 %t notifyAfterUnlock 2>&1 | FileCheck %s --check-prefix=NOTIFY
// RUN: %exits 66 %t recursiveInitialization 2>&1 | FileCheck %s --check-prefix=RECURSIVE
// RUN: %rwcxx -std=c++20 -O0 -static-libstdc++ %s -o %t.static
// RUN: %t.static 2>&1 | count 0
#include "Inputs/scenario.h"

#include <barrier>
#include <condition_variable>
#include <future>
#include <latch>
#include <semaphore>
#include <thread>

int Data;

static void inTurns(auto Step) {
  const std::jthread Other([&] { Step(), pass_turn(); });
  await_turn(1);
  Step();
}

static int failAtFirst() {
  if (!Data++)
    throw Data;
  return Data;
}

static void ignoringFailure(auto Step) {
  inTurns([&] {
    try {
      Step();
    } catch (int Attempt) {
      assert(Attempt == 1);
    }
  });
  assert(Data == 2);
}

QUIET(onceThatThrows) {
  std::once_flag Flag;
  ignoringFailure([&] { std::call_once(Flag, failAtFirst); });
}

QUIET(staticLocalThatThrows) {
  ignoringFailure([] { [[maybe_unused]] static int Value = failAtFirst(); });
}

QUIET(contendedStaticLocal) {
  const auto Use = [] {
    pass_turn();
    static const int *Value = (await_turn(4), new int(++Data));
    assert(*Value == 1);
  };
  const std::jthread Threads[] = {std::jthread(Use), std::jthread(Use),
                                  std::jthread(Use), std::jthread(Use)};
}

// RECURSIVE: deadlock
// RECURSIVE: waits for the initialization guarded by
static int recurse(int Depth) {
  static int Value = Depth ? recurse(Depth - 1) : 0;
  return Value;
}

SCENARIO(recursiveInitialization) { recurse(Data + 1); }

QUIET(futexBasedWaits) {
  std::latch Latch(1);
  std::binary_semaphore Semaphore(0);
  std::barrier Barrier(2);
  std::atomic<int> Flag;
  auto Result = std::async(std::launch::async, [&] {
    ++Data, Latch.count_down();
    Semaphore.acquire(), ++Data;
    Barrier.arrive_and_wait();
    Flag.wait(0), ++Data;
  });
  Latch.wait(), ++Data, Semaphore.release();
  Barrier.arrive_and_wait();
  ++Data, Flag = 1, Flag.notify_one();
  Result.wait_for(std::chrono::hours(1));
  assert(Data == 5);
}

static void destroyWhenNotified(bool NotifiesUnderLock) {
  static std::mutex Mutex;
  auto *Condition = new std::condition_variable;
  std::thread Other([&] {
    std::unique_lock Hold(Mutex);
    Data = 1;
    if (!NotifiesUnderLock)
      Hold.unlock();
    // NOTIFY: Earlier atomic read
    // NOTIFY-NEXT: library-waits.cpp:[[@LINE+1]]
    Condition->notify_one();
    pass_turn();
  });
  // NOTIFY: Thread 1 was created by the main thread
  // NOTIFY: destroyWhenNotified{{.*}}library-waits.cpp:[[@LINE-11]]
  std::unique_lock Hold(Mutex);
  Condition->wait(Hold, [] { return Data; });
  await_turn(1);
  delete Condition;
  Other.join();
}

QUIET(notifyUnderLock) { destroyWhenNotified(true); }
SCENARIO(notifyAfterUnlock) { destroyWhenNotified(false); }

// Lock-free algorithms stay silent when their code is hot, and each is reported
// once one of its orders is weakened. The second argument is the number of
// rounds.
// DEFINE: %{hot} = env RACEWINDOW_OPTIONS=exact_budget=0:cold_runs=1:symbolize=0
// RUN: %rwcxx -std=c++20 -O2 %s -o %t
// RUN: %t all 4096 2>&1 | count 0
// RUN: %{hot} %t all 4096 2>&1 | count 0
// RUN: %rwcxx -std=c++20 -O2 -DWEAK %s -o %t
// RUN: %{hot} %exits 66 %t ticketLock 4096
// RUN: %{hot} %exits 66 %t packedTicketLock 4096
// RUN: %{hot} %exits 66 %t queueLock 4096
// RUN: %{hot} %exits 66 %t ringWithFences 4096
// RUN: %{hot} %exits 66 %t sharedRing 4096
// RUN: %{hot} %exits 66 %t stackWithHazardPointers 4096
// RUN: %{hot} %exits 66 %t sequenceLock 4096
// RUN: %{hot} %exits 66 %t stealingDeque 4096
// RUN: %{hot} %exits 66 %t readCopyUpdate 4096
// RUN: %{hot} %exits 66 %t countedObjects 4096
// RUN: %{hot} %exits 66 %t waitAndNotify 4096
// RUN: %{hot} %exits 66 %t coroutines 4096
#include <algorithm>
#include <atomic>
#include <cassert>
#include <coroutine>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <thread>
#include <utility>
#include <vector>

using enum std::memory_order;

#ifdef WEAK
#define NEEDS(Order) std::memory_order::relaxed
#else
#define NEEDS(Order) Order
#endif

static long Rounds;

static void together(int Count, auto Body) {
  std::vector<std::jthread> Threads(Count);
  for (int Me = 0; Me < Count; ++Me)
    Threads[Me] = std::jthread(Body, Me);
}

static void until(auto Holds) {
  for (int Tries = 1; !Holds(); ++Tries)
    if (Tries % 32 == 0)
      std::this_thread::yield();
}

static void ticketLock() {
  std::atomic<unsigned> Next = 0, Serving = 0;
  long Count = 0;
  together(2, [&](int) {
    for (long I = 0; I < Rounds; ++I) {
      const unsigned Mine = Next.fetch_add(1, relaxed);
      until([&] { return Serving.load(acquire) == Mine; });
      ++Count;
      Serving.store(Mine + 1, NEEDS(release));
    }
  });
  assert(Count == 2 * Rounds);
}

// Both halves are in one word, which is read and changed at two sizes.
static void packedTicketLock() {
  union {
    uint32_t Both;
    uint16_t Halves[2];
  } Word{};
  long Count = 0;
  together(2, [&](int) {
    for (long I = 0; I < Rounds; ++I) {
      const uint32_t Seen =
          std::atomic_ref(Word.Both).fetch_add(1 << 16, NEEDS(acquire));
      const uint16_t Mine = Seen >> 16;
      const std::atomic_ref Serving(Word.Halves[0]);
      if (static_cast<uint16_t>(Seen) != Mine)
        until([&] { return Serving.load(NEEDS(acquire)) == Mine; });
      ++Count;
      Serving.store(Mine + 1, release);
    }
  });
  assert(Count == 2 * Rounds);
}

static void queueLock() {
  struct Waiter {
    std::atomic<Waiter *> Next = nullptr;
    std::atomic<bool> MayGo = false;
  };
  std::atomic<Waiter *> Tail = nullptr;
  long Count = 0;
  together(3, [&](int) {
    for (long I = 0; I < Rounds / 4; ++I) {
      Waiter Self;
      if (Waiter *Before = Tail.exchange(&Self, NEEDS(acq_rel))) {
        Before->Next.store(&Self, release);
        until([&] { return Self.MayGo.load(NEEDS(acquire)); });
      }
      ++Count;
      Waiter *After = &Self;
      if (Tail.compare_exchange_strong(After, nullptr, release, relaxed))
        continue;
      until([&] { return After = Self.Next.load(acquire); });
      After->MayGo.store(true, release);
    }
  });
  assert(Count == Rounds / 4 * 3);
}

static void ringWithFences() {
  constexpr long Size = 256;
  long Cells[Size];
  std::atomic<long> Written = 0, Read = 0;
  together(2, [&](int Me) {
    for (long I = 0; I < Rounds; ++I) {
      until([&] {
        return Me ? Written.load(relaxed) > I : I - Read.load(relaxed) < Size;
      });
      std::atomic_thread_fence(acquire);
      if (Me)
        assert(Cells[I % Size] == I);
      else
        Cells[I % Size] = I;
      std::atomic_thread_fence(NEEDS(release));
      (Me ? Read : Written).store(I + 1, relaxed);
    }
  });
}

static void sharedRing() {
  constexpr long Size = 128;
  struct {
    std::atomic<long> Turn;
    std::unique_ptr<long> Value;
  } Cells[Size];
  std::atomic<long> Ends[2] = {0, 0};
  for (long I = 0; I < Size; ++I)
    Cells[I].Turn.store(I, relaxed);
  together(4, [&](int Me) {
    const int Takes = Me % 2;
    for (long I = 0; I < Rounds / 2; ++I) {
      long At = 0;
      until([&] {
        At = Ends[Takes].load(relaxed);
        return Cells[At % Size].Turn.load(NEEDS(acquire)) == At + Takes &&
               Ends[Takes].compare_exchange_weak(At, At + 1, relaxed);
      });
      auto &Cell = Cells[At % Size];
      assert(!Takes || *Cell.Value == At);
      Cell.Value.reset(Takes ? nullptr : new long(At));
      Cell.Turn.store(At + (Takes ? Size : 1), release);
    }
  });
}

static void stackWithHazardPointers() {
  constexpr int Count = 3;
  struct Node {
    Node *Next;
    long Value;
  };
  std::atomic<Node *> Top = nullptr, Hazards[Count] = {};
  std::vector<Node *> Retired[Count];
  std::atomic<long> Sum = 0, Pushed = 0;
  together(Count, [&](int Me) {
    const auto Push = [&] {
      auto *New = new Node{Top.load(relaxed), 1};
      while (
          !Top.compare_exchange_weak(New->Next, New, NEEDS(seq_cst), relaxed)) {
      }
    };
    // Some thread has to take another's node.
    Push();
    Pushed.fetch_add(1, relaxed);
    until([&] { return Pushed.load(relaxed) == Count; });
    for (long I = 1; I <= Rounds / 2; ++I) {
      Node *Old = nullptr;
      until([&] {
        Hazards[Me] = Old = Top;
        return Old == Top && Top.compare_exchange_strong(Old, Old->Next);
      });
      Hazards[Me].store(nullptr, release);
      Sum.fetch_add(Old->Value, relaxed);
      Retired[Me].push_back(Old);
      Push();
      if (I % 16 == 0)
        std::erase_if(Retired[Me], [&](Node *Each) {
          if (std::count(Hazards, Hazards + Count, Each))
            return false;
          delete Each;
          return true;
        });
    }
  });
  assert(Sum == Rounds / 2 * Count);
}

// The versions publish plain data too, which is what a detector can judge.
static void sequenceLock() {
  std::atomic<long> Version = 0, Fields[2] = {0, 0};
  std::vector<long> History(Rounds + 1);
  together(3, [&](int Me) {
    for (long I = 1; !Me && I <= Rounds; ++I) {
      History[I] = I;
      Version.store((2 * I) - 1, relaxed);
      std::atomic_thread_fence(NEEDS(release));
      Fields[0].store(I, relaxed);
      Fields[1].store(-I, relaxed);
      Version.store(2 * I, NEEDS(release));
    }
    for (long Seen = 0; Me && Seen < Rounds;) {
      long Other = 0;
      until([&] {
        const long Before = Version.load(acquire);
        Seen = Fields[0].load(relaxed);
        Other = Fields[1].load(relaxed);
        std::atomic_thread_fence(acquire);
        return Before % 2 == 0 && Version.load(relaxed) == Before;
      });
      assert(Seen == -Other && History[Seen] == Seen);
    }
  });
}

// Chase and Lev's, with the orders of Le and others.
static void stealingDeque() {
  constexpr long Size = 64;
  std::atomic<long> Top = 0, Bottom = 0, Stolen = 0;
  std::atomic<long *> Cells[Size] = {};
  std::atomic<bool> IsDone = false;
  const auto Steal = [&] {
    long First = Top.load(acquire);
    std::atomic_thread_fence(seq_cst);
    if (First >= Bottom.load(NEEDS(acquire)))
      return false;
    long *Job = Cells[First % Size].load(relaxed);
    if (!Top.compare_exchange_strong(First, First + 1, seq_cst, relaxed))
      return false;
    delete Job;
    Stolen.fetch_add(1, relaxed);
    return true;
  };
  const auto Take = [&] {
    const long Last = Bottom.load(relaxed) - 1;
    Bottom.store(Last, relaxed);
    std::atomic_thread_fence(seq_cst);
    long First = Top.load(relaxed);
    long *Job = First <= Last ? Cells[Last % Size].load(relaxed) : nullptr;
    if (First == Last &&
        !Top.compare_exchange_strong(First, Last + 1, seq_cst, relaxed))
      Job = nullptr;
    if (First >= Last)
      Bottom.store(Last + 1, relaxed);
    delete Job;
  };
  together(3, [&](int Me) {
    while (Me && !IsDone.load(relaxed))
      until([&] { return Steal() || IsDone.load(relaxed); });
    for (long I = 0; !Me && I < Rounds; ++I) {
      const long End = Bottom.load(relaxed);
      until([&] { return End - Top.load(acquire) < Size; });
      Cells[End % Size].store(new long(I), relaxed);
      std::atomic_thread_fence(NEEDS(release));
      Bottom.store(End + 1, relaxed);
      if (I % 3 == 2)
        Take();
    }
    IsDone.store(true, relaxed);
  });
  assert(Stolen > 0);
}

static void readCopyUpdate() {
  struct Table {
    long Version, Copy;
  };
  std::atomic<Table *> Current = new Table{0, 0};
  std::atomic<long> Passed[3] = {};
  const long Last = Rounds / 16;
  together(3, [&](int Me) {
    std::vector<std::unique_ptr<Table>> Old;
    for (long I = 1; !Me && I <= Last; ++I) {
      Old.emplace_back(Current.exchange(new Table{I, I}, acq_rel));
      if (I % 64 && I != Last)
        continue;
      until([&] {
        return Passed[1].load(acquire) == I && Passed[2].load(acquire) == I;
      });
      Old.clear();
    }
    for (long Seen = 0; Me && Seen < Last;)
      until([&] {
        const Table *Now = Current.load(acquire);
        assert(Now->Version == Now->Copy);
        const long Before = std::exchange(Seen, Now->Version);
        Passed[Me].store(Seen, NEEDS(release));
        return Seen != Before;
      });
  });
}

// Each count lives where an earlier one did.
static void countedObjects() {
  struct Object {
    std::atomic<int> Owners = 2;
    long Parts[2] = {};
  };
  constexpr long Size = 64;
  std::atomic<Object *> Cells[Size] = {};
  together(2, [&](int Me) {
    for (long I = 0; I < Rounds; ++I) {
      std::atomic<Object *> &Cell = Cells[I % Size];
      until([&] { return !Cell.load(relaxed) == !Me; });
      Object *Shared = Me ? Cell.exchange(nullptr, acquire) : new Object;
      if (!Me)
        Cell.store(Shared, release);
      Shared->Parts[Me] = 1;
      if (Shared->Owners.fetch_sub(1, release) != 1)
        continue;
      std::atomic_thread_fence(NEEDS(acquire));
      assert(Shared->Parts[!Me]);
      delete Shared;
    }
  });
}

static void waitAndNotify() {
  std::atomic<int> Turn = 0;
  long Count = 0;
  together(2, [&](int Me) {
    for (long I = 0; I < Rounds / 16; ++I) {
      Turn.wait(!Me, NEEDS(acquire));
      ++Count;
      Turn.store(!Me, release);
      Turn.notify_one();
    }
  });
  assert(Count == Rounds / 16 * 2);
}

struct Hopper {
  struct promise_type { // NOLINT(readability-identifier-naming)
    Hopper get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  struct Hop : std::suspend_always {
    std::atomic<void *> *Inbox;
    void await_suspend(std::coroutine_handle<> Self) const {
      Inbox->store(Self.address(), NEEDS(release));
    }
  };

  static Hopper start(std::atomic<void *> *Inbox, long *Count) {
    std::vector<long> Own(3, 1);
    co_await Hop{{}, Inbox};
    *Count += Own[2];
  }
};

static void coroutines() {
  constexpr long Size = 64;
  std::atomic<void *> Inboxes[Size] = {};
  long Count = 0;
  together(2, [&](int Me) {
    for (long I = 0; I < Rounds; ++I) {
      std::atomic<void *> &Inbox = Inboxes[I % Size];
      until([&] { return !Inbox.load(relaxed) == !Me; });
      if (Me)
        std::coroutine_handle<>::from_address(
            Inbox.exchange(nullptr, acquire))();
      else
        Hopper::start(&Inbox, &Count);
    }
  });
  assert(Count == Rounds);
}

int main(int, char **Words) {
  Rounds = strtol(Words[2], nullptr, 10);
#define RUN_IF_NAMED(Name)                                                     \
  if (!strcmp(Words[1], #Name) || !strcmp(Words[1], "all"))                    \
  Name()
  RUN_IF_NAMED(ticketLock);
  RUN_IF_NAMED(packedTicketLock);
  RUN_IF_NAMED(queueLock);
  RUN_IF_NAMED(ringWithFences);
  RUN_IF_NAMED(sharedRing);
  RUN_IF_NAMED(stackWithHazardPointers);
  RUN_IF_NAMED(sequenceLock);
  RUN_IF_NAMED(stealingDeque);
  RUN_IF_NAMED(readCopyUpdate);
  RUN_IF_NAMED(countedObjects);
  RUN_IF_NAMED(waitAndNotify);
  RUN_IF_NAMED(coroutines);
}

// Two producers feed a bounded thread pool; each task updates one locked
// std::unordered_map.
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <unordered_map>

#include "driver.h"

class ThreadPool {
public:
  explicit ThreadPool(int WorkerCount) {
    for (int I = 0; I < WorkerCount; I++)
      Workers.emplace_back([this] { work(); });
  }

  // Finishes the tasks still queued.
  ~ThreadPool() {
    {
      std::lock_guard Lock(Mutex);
      Closing = true;
    }
    HasTask.notify_all();
    for (std::thread &Worker : Workers)
      Worker.join();
  }

  void submit(std::function<void()> Task) {
    {
      std::unique_lock Lock(Mutex);
      HasRoom.wait(Lock, [this] { return Tasks.size() < Capacity; });
      Tasks.push_back(std::move(Task));
    }
    HasTask.notify_one();
  }

private:
  static constexpr size_t Capacity = 4096;

  void work() {
    for (;;) {
      std::unique_lock Lock(Mutex);
      HasTask.wait(Lock, [this] { return Closing || !Tasks.empty(); });
      if (Tasks.empty())
        return;
      std::function<void()> Task = std::move(Tasks.front());
      Tasks.pop_front();
      const bool HalfEmpty = Tasks.size() == Capacity / 2;
      Lock.unlock();
      if (HalfEmpty)
        HasRoom.notify_all();
      Task();
    }
  }

  std::mutex Mutex;
  std::condition_variable HasTask, HasRoom;
  std::deque<std::function<void()>> Tasks;
  bool Closing = false;
  std::vector<std::thread> Workers;
};

class Ledger {
public:
  void add(uint64_t Account, uint64_t Amount) {
    std::lock_guard Lock(Mutex);
    Balances[Account] += Amount;
  }

  uint64_t checksum() {
    std::lock_guard Lock(Mutex);
    uint64_t Sum = 0;
    for (const auto &[account, balance] : Balances)
      Sum += mix(mix(account) + balance);
    return Sum;
  }

private:
  std::mutex Mutex;
  std::unordered_map<uint64_t, uint64_t> Balances;
};

int main(int argc, char **argv) {
  constexpr int Producers = 2;
  constexpr uint64_t Accounts = 20000;
  const int WorkerCount = intArgument(argc, argv, 1);
  const int Tasks = intArgument(argc, argv, 2);
  Ledger Ledger;
  {
    ThreadPool Pool(WorkerCount);
    runThreads(Producers, [&](int Id) {
      uint64_t Random = Id;
      for (int I = 0; I < Tasks / Producers; I++) {
        Pool.submit([&Ledger, Seed = nextRandom(&Random)] {
          Ledger.add(Seed % Accounts, mix(Seed) % 1000);
        });
      }
    });
  }
  printChecksum(Ledger.checksum());
}

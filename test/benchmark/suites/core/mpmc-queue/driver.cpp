// Every thread alternately sends a burst of messages to one shared queue and
// receives a burst. No thread ever waits for another, so the amount of work
// does not depend on the scheduler.
#include <concurrentqueue/concurrentqueue.h>

#include <atomic>

#include "driver.h"

struct Message {
  uint64_t Sender;
  uint64_t Payload;
};

using Queue = moodycamel::ConcurrentQueue<Message>;

static uint64_t receive(Queue &Queue, int Limit) {
  uint64_t Sum = 0;
  Message Message;
  for (int I = 0; I < Limit && Queue.try_dequeue(Message); I++) {
    Sum += mix(Message.Sender + Message.Payload);
  }
  return Sum;
}

int main(int argc, char **argv) {
  constexpr int Burst = 100;
  const int Threads = intArgument(argc, argv, 1);
  const int Messages = intArgument(argc, argv, 2);
  Queue Queue;
  std::atomic<uint64_t> Checksum{0};
  runThreads(Threads, [&](int Id) {
    uint64_t Random = Id;
    for (int Sent = 0; Sent < Messages; Sent += Burst) {
      for (int I = 0; I < Burst; I++) {
        REQUIRE(
            Queue.enqueue({static_cast<uint64_t>(Id), nextRandom(&Random)}));
      }
      Checksum.fetch_add(receive(Queue, Burst), std::memory_order_relaxed);
    }
  });
  printChecksum(Checksum + receive(Queue, INT32_MAX));
}

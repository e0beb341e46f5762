// A hash join. Each thread builds the table of one partition; new threads then
// probe all the partitions at random.
#include <numeric>
#include <tsl/robin_set.h>

#include "driver.h"

using Table = tsl::robin_set<uint64_t>;
constexpr size_t BucketBytes = 16;

int main(int argc, char **argv) {
  const int Threads = intArgument(argc, argv, 1);
  const size_t Bytes = size_t{1 << 20} * intArgument(argc, argv, 2);
  const uint64_t Keys = intArgument(argc, argv, 3);

  std::vector<Table> Partitions(Threads);
  runThreads(Threads, [&](int Id) {
    Table Own(Bytes / Threads / BucketBytes);
    for (uint64_t I = 0; I < Keys; I++)
      Own.insert(mix(I * Threads + Id));
    Partitions[Id] = std::move(Own);
  });

  std::vector<uint64_t> Sums(Threads);
  runThreads(Threads, [&](int Id) {
    uint64_t Random = Id, Sum = 0;
    for (uint64_t I = 0; I < Keys; I++) {
      const uint64_t Row = nextRandom(&Random) % (2 * Keys * Threads);
      Sum += Partitions[Row % Threads].count(mix(Row)) * Row;
    }
    Sums[Id] = Sum;
  });
  printChecksum(std::accumulate(Sums.begin(), Sums.end(), uint64_t{0}));
}

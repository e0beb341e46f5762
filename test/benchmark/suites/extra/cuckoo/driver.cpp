// Threads add to random keys of one table and look others up. Sums do not
// depend on the order, so the final contents are deterministic.
#include <libcuckoo/cuckoohash_map.hh>

#include "driver.h"

struct Mix {
  size_t operator()(uint64_t Key) const { return mix(Key); }
};

int main(int argc, char **argv) {
  const int Threads = intArgument(argc, argv, 1);
  const int Keys = intArgument(argc, argv, 2);
  const int Operations = intArgument(argc, argv, 3);
  // Large enough that it neither grows nor displaces much.
  libcuckoo::cuckoohash_map<uint64_t, uint64_t, Mix> Table(2 * Keys);
  runThreads(Threads, [&](int Id) {
    uint64_t Random = Id;
    for (int I = 0; I < Operations; I++) {
      const uint64_t Key = nextRandom(&Random) % Keys;
      uint64_t Found = 0;
      if (I % 2)
        Table.upsert(Key, [&](uint64_t &Sum) { Sum += Key + 1; }, Key + 1);
      else if (Table.find(Key, Found))
        REQUIRE(Found % (Key + 1) == 0);
    }
  });
  uint64_t Checksum = 0;
  for (const auto &[Key, Sum] : Table.lock_table())
    Checksum += mix(mix(Key) + Sum);
  printChecksum(Checksum);
}

// Writers add keys in batches while readers look up and scan. A key always has
// the same value, so readers can check whatever they find and the final
// contents are deterministic.
#include <leveldb/cache.h>
#include <leveldb/db.h>
#include <leveldb/env.h>
#include <leveldb/filter_policy.h>
#include <leveldb/helpers/memenv.h>
#include <leveldb/write_batch.h>

#include <memory>
#include <string>

#include "driver.h"

constexpr uint64_t Keys = 100000;

static std::string randomKey(uint64_t *Random) {
  return "user:" + std::to_string(Keys + nextRandom(Random) % Keys);
}

static std::string valueOf(const leveldb::Slice &Key) {
  const uint64_t Hash = hashBytes(Key.data(), Key.size());
  return std::to_string(Hash) +
         std::string(40 + Hash % 80, static_cast<char>('a' + Hash % 26));
}

static void writeKeys(leveldb::DB &Db, uint64_t Random, int Count) {
  constexpr int BatchSize = 8;
  for (int Written = 0; Written < Count; Written += BatchSize) {
    leveldb::WriteBatch Batch;
    for (int I = 0; I < BatchSize; I++) {
      const std::string Key = randomKey(&Random);
      Batch.Put(Key, valueOf(Key));
    }
    REQUIRE(Db.Write({}, &Batch).ok());
  }
}

static uint64_t scan(leveldb::DB &Db, const std::string &Start,
                     uint64_t Limit) {
  uint64_t Checksum = 0;
  const std::unique_ptr<leveldb::Iterator> Row(Db.NewIterator({}));
  for (Row->Seek(Start); Row->Valid() && Limit-- > 0; Row->Next()) {
    REQUIRE(Row->value() == valueOf(Row->key()));
    Checksum = mix(Checksum + hashBytes(Row->key().data(), Row->key().size()));
  }
  REQUIRE(Row->status().ok());
  return Checksum;
}

static void readKeys(leveldb::DB &Db, uint64_t Random, int Count) {
  std::string Value;
  for (int I = 0; I < Count; I++) {
    const std::string Key = randomKey(&Random);
    const leveldb::Status Status = Db.Get({}, Key, &Value);
    REQUIRE(Status.IsNotFound() || (Status.ok() && Value == valueOf(Key)));
    if (I % 100 == 0)
      scan(Db, Key, 20);
  }
}

int main(int argc, char **argv) {
  const int Writers = intArgument(argc, argv, 1);
  const int Readers = intArgument(argc, argv, 2);
  const int Operations = intArgument(argc, argv, 3);
  const std::unique_ptr<leveldb::Env> Env(
      leveldb::NewMemEnv(leveldb::Env::Default()));
  const std::unique_ptr<leveldb::Cache> Cache(leveldb::NewLRUCache(8 << 20));
  const std::unique_ptr<const leveldb::FilterPolicy> Filter(
      leveldb::NewBloomFilterPolicy(10));
  leveldb::Options Options;
  Options.create_if_missing = true;
  Options.env = Env.get();
  Options.block_cache = Cache.get();
  Options.filter_policy = Filter.get();
  Options.write_buffer_size = 2 << 20;
  leveldb::DB *Opened = nullptr;
  REQUIRE(leveldb::DB::Open(Options, "/db", &Opened).ok());
  const std::unique_ptr<leveldb::DB> Db(Opened);

  writeKeys(*Db, 0, Operations / 2); // Readers find something from the start.
  runThreads(Writers + Readers, [&](int Id) {
    (Id < Writers ? writeKeys : readKeys)(*Db, Id + 1, Operations);
  });
  printChecksum(scan(*Db, "", Keys));
}

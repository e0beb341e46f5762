// An accepted trace fits the room that was promised, reads the same once it is
// written plainly, and is sorted stably.
#include "Fuzzer.h"
#include "trace/Reader.h"
#include "trace/Sort.h"

#include "llvm/Support/raw_ostream.h"

#include <map>
#include <vector>

using namespace llvm;
using namespace racewindow::tool;

namespace {

std::string plainly(std::span<const Record> Records) {
  std::string Text;
  raw_string_ostream Out(Text);
  for (const Record &Each : Records)
    Out << Each.Thread << ',' << Each.Block << ',' << Each.Time << ','
        << (Each.IsWrite ? "W\n" : "R\n");
  return Text;
}

std::optional<std::vector<Record>> read(StringRef Text) {
  std::vector<Record> Room(maxRecords(Text.size()));
  Expected<ReadTrace> Trace = readTrace("input", Text, Room.data());
  if (!Trace) {
    require(StringRef(toString(Trace.takeError())).starts_with("input:"));
    return std::nullopt;
  }
  std::vector<Record> Records;
  for (const Run Part : Trace->Runs)
    append_range(Records, Part);
  return Records;
}

} // namespace

int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  std::optional<std::vector<Record>> Records = read(textOf(Data, Size));
  if (!Records)
    return 0;
  const std::string Plain = plainly(*Records);
  const std::optional<std::vector<Record>> Again = read(Plain);
  require(Again && plainly(*Again) == Plain);

  std::multimap<std::pair<uint64_t, uint64_t>, Record> Ordered;
  for (const Record &Each : *Records)
    Ordered.insert({{Each.Block, Each.Time}, Each});
  std::string Wanted;
  for (const auto &[Key, Each] : Ordered)
    Wanted += plainly({&Each, 1});
  std::string Sorted;
  if (Records->empty())
    return 0;
  visitInOrder(Run(*Records), [&](std::span<const Record> Piece) {
    Sorted += plainly(Piece);
  });
  require(Sorted == Wanted);
  return 0;
}

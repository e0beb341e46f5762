// A radix sort from the most significant digit. Each round takes its digit from
// the range that is really in use, so clustered addresses need few rounds, and
// leaves a piece alone that is already in order.
#include "trace/Sort.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <tuple>
#include <vector>

namespace racewindow::tool {
namespace {

using Visitor = llvm::function_ref<void(std::span<const Record>)>;

constexpr size_t FewRecords = 24;
constexpr size_t MaxDigitBits = 11;

void insertionSort(std::span<Record> Records) {
  for (size_t Sorted = 1; Sorted < Records.size(); ++Sorted) {
    const Record New = Records[Sorted];
    size_t At = Sorted;
    for (; At > 0 && std::tie(New.Block, New.Time) <
                         std::tie(Records[At - 1].Block, Records[At - 1].Time);
         --At)
      Records[At] = Records[At - 1];
    Records[At] = New;
  }
}

struct KeyRange {
  uint64_t Lowest = UINT64_MAX;
  uint64_t Highest = 0;
  bool IsAscending = true;
};

KeyRange survey(std::span<const Record> Records, uint64_t Record::*Key) {
  KeyRange Range;
  for (const Record &Each : Records) {
    Range.IsAscending &= Each.*Key >= Range.Highest;
    Range.Lowest = std::min(Range.Lowest, Each.*Key);
    Range.Highest = std::max(Range.Highest, Each.*Key);
  }
  return Range;
}

/// \p Spare has room for all the records.
void sort(std::span<Record> Records, Record *Spare, uint64_t Record::*Key,
          Visitor Visit) {
  if (Records.size() <= FewRecords) {
    insertionSort(Records);
    return Visit(Records);
  }
  const KeyRange Range = survey(Records, Key);
  if (Key == &Record::Time && Range.IsAscending)
    return Visit(Records);
  if (Range.Lowest == Range.Highest)
    return sort(Records, Spare, &Record::Time, Visit);

  const size_t Bits =
      std::min<size_t>(MaxDigitBits, std::bit_width(Records.size()));
  const size_t RangeBits = std::bit_width(Range.Highest - Range.Lowest);
  const size_t Shift = RangeBits - std::min(RangeBits, Bits);
  const auto DigitOf = [&](uint64_t Value) {
    return (Value - Range.Lowest) >> Shift;
  };

  std::vector<size_t> Ends(DigitOf(Range.Highest) + 1);
  for (const Record &Each : Records)
    ++Ends[DigitOf(Each.*Key)];
  std::exclusive_scan(Ends.begin(), Ends.end(), Ends.begin(), size_t{0});
  for (const Record &Each : Records)
    Spare[Ends[DigitOf(Each.*Key)]++] = Each;

  // Each piece is done with before the next, so all can use the same spare
  // room.
  size_t Start = 0;
  for (const size_t End : Ends) {
    if (End > Start)
      sort({Spare + Start, End - Start}, Records.data(), Key, Visit);
    Start = End;
  }
}

} // namespace

void visitInOrder(std::span<Record> Records, Visitor Visit) {
  const RecordBuffer Spare(Records.size());
  sort(Records, Spare.data(), &Record::Block, Visit);
}

} // namespace racewindow::tool

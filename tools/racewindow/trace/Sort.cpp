// A radix sort from the most significant digit. Each round takes its digit from
// the range that is really in use, so clustered addresses need few rounds. Runs
// are partitioned where they lie until what shares a digit fits in the cache,
// so there is never a second copy of the trace.
#include "trace/Sort.h"

#include "llvm/Support/Parallel.h"

#include <bit>
#include <numeric>
#include <tuple>

using namespace llvm;

namespace racewindow::tool {
namespace {

using Visitor = function_ref<void(Run)>;
using Key = uint64_t Record::*;

constexpr size_t FewRecords = 24;
constexpr size_t RecordsInCache = 1 << 16;
constexpr size_t MaxDigitBits = 11;

void insertionSort(Run Records) {
  const auto Order = [](const Record &Each) {
    return std::tie(Each.Block, Each.Time);
  };
  for (size_t Sorted = 1; Sorted < Records.size(); ++Sorted) {
    const Record New = Records[Sorted];
    size_t At = Sorted;
    for (; At > 0 && Order(New) < Order(Records[At - 1]); --At)
      Records[At] = Records[At - 1];
    Records[At] = New;
  }
}

/// The highest bits in which the records' blocks differ, or else their times.
class Digit {
public:
  /// Empty if the records are of one block and already in order.
  static std::optional<Digit> choose(ArrayRef<Run> Runs, size_t Bits) {
    for (const Key Field : {&Record::Block, &Record::Time}) {
      uint64_t Lowest = UINT64_MAX, Highest = 0;
      bool IsAscending = true;
      for (const Run Records : Runs)
        for (const Record &Each : Records) {
          IsAscending &= Each.*Field >= Highest;
          Lowest = std::min(Lowest, Each.*Field);
          Highest = std::max(Highest, Each.*Field);
        }
      if (Field == &Record::Block ? Lowest != Highest : !IsAscending)
        return Digit(Field, Lowest, Highest - Lowest, Bits);
    }
    return std::nullopt;
  }

  /// Copies the records in the order of their digits. Digit D ends up between
  /// the results D and D + 1.
  std::vector<size_t> partition(Run From, Record *To) const {
    const auto Of = [*this](const Record &Each) {
      return (Each.*Field - Lowest) >> Shift;
    };
    std::vector<size_t> Bounds(count() + 1);
    size_t *Ends = Bounds.data() + 1;
    for (const Record &Each : From)
      ++Ends[Of(Each)];
    std::exclusive_scan(Ends, Ends + count(), Ends, size_t{0});
    for (const Record &Each : From)
      To[Ends[Of(Each)]++] = Each;
    return Bounds;
  }

  size_t count() const { return (Range >> Shift) + 1; }

private:
  Digit(Key Field, uint64_t Lowest, uint64_t Range, size_t Bits)
      : Field(Field), Lowest(Lowest), Range(Range),
        Shift(std::bit_width(Range >> std::min(Bits, MaxDigitBits))) {}

  Key Field;
  uint64_t Lowest;
  uint64_t Range;
  size_t Shift;
};

/// \p Spare has room for all the records.
void sortInCache(Run Records, Record *Spare, Visitor Visit) {
  if (Records.size() <= FewRecords) {
    insertionSort(Records);
    return Visit(Records);
  }
  const auto Next = Digit::choose(Records, std::bit_width(Records.size()));
  if (!Next)
    return Visit(Records);
  const std::vector<size_t> Bounds = Next->partition(Records, Spare);
  // Each piece is done with before the next, so all can use the same room.
  for (size_t D = 0; D < Next->count(); ++D)
    if (Bounds[D] != Bounds[D + 1])
      sortInCache({Spare + Bounds[D], Spare + Bounds[D + 1]}, Records.data(),
                  Visit);
}

/// \p Cache has room for twice RecordsInCache.
void sortRuns(ArrayRef<Run> Runs, Record *Cache, Visitor Visit) {
  size_t Total = 0;
  for (const Run Records : Runs)
    Total += Records.size();
  if (Total <= RecordsInCache) {
    Record *End = Cache;
    for (const Run Records : Runs)
      End = copy(Records, End);
    return sortInCache({Cache, End}, End, Visit);
  }

  const auto Next = Digit::choose(Runs, MaxDigitBits);
  if (!Next) {
    for_each(Runs, Visit);
    return;
  }
  std::vector<std::vector<size_t>> Bounds(Runs.size());
  parallelFor(0, Runs.size(), [&](size_t Index) {
    thread_local std::vector<Record> Copy;
    Copy.assign(Runs[Index].begin(), Runs[Index].end());
    Bounds[Index] = Next->partition(Copy, Runs[Index].data());
  });
  for (size_t D = 0; D < Next->count(); ++D) {
    std::vector<Run> Pieces;
    for (const auto [Records, Ends] : zip(Runs, Bounds))
      if (Ends[D] != Ends[D + 1])
        Pieces.push_back(Records.subspan(Ends[D], Ends[D + 1] - Ends[D]));
    sortRuns(Pieces, Cache, Visit);
  }
}

} // namespace

void visitInOrder(ArrayRef<Run> Runs, Visitor Visit) {
  constexpr size_t MaxRun = 2 * RecordsInCache;
  std::vector<Run> Short;
  for (const Run Records : Runs)
    for (size_t At = 0; At < Records.size(); At += MaxRun)
      Short.push_back(
          Records.subspan(At, std::min(MaxRun, Records.size() - At)));
  const RecordBuffer Cache(2 * RecordsInCache);
  sortRuns(Short, Cache.data(), Visit);
}

} // namespace racewindow::tool

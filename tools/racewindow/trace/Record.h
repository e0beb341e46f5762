#ifndef RACEWINDOW_TOOLS_TRACE_RECORD_H
#define RACEWINDOW_TOOLS_TRACE_RECORD_H

#include "support/Allocator.h"

#include <span>
#include <sys/mman.h>

namespace racewindow::tool {

constexpr uint64_t MaxThread = UINT64_MAX >> 1;

struct Record {
  uint64_t Block;
  uint64_t Time;
  uint64_t Thread : 63;
  uint64_t IsWrite : 1;
};

/// Records that lie together. A trace is a list of runs, in input order.
using Run = std::span<Record>;

/// Room for records that costs memory only as it fills. It asks for huge pages,
/// since page faults would otherwise take as long as parsing.
class RecordBuffer {
public:
  explicit RecordBuffer(size_t Capacity)
      : Bytes((Capacity + 1) * sizeof(Record)),
        Items(static_cast<Record *>(mapMemory(Bytes))) {
    madvise(Items, Bytes, MADV_HUGEPAGE);
  }
  ~RecordBuffer() { unmapMemory(Items, Bytes); }
  RecordBuffer(const RecordBuffer &) = delete;
  RecordBuffer &operator=(const RecordBuffer &) = delete;

  Record *data() const { return Items; }

private:
  size_t Bytes;
  Record *Items;
};

} // namespace racewindow::tool

#endif

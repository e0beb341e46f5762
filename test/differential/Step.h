// One step of a generated program, as both checkers see it.
#ifndef RACEWINDOW_TEST_DIFFERENTIAL_STEP_H
#define RACEWINDOW_TEST_DIFFERENTIAL_STEP_H

#include "abi/Abi.h"
#include "support/AccessKind.h"

#include <utility>
#include <vector>

namespace racewindow::test {

constexpr unsigned ThreadCount = 5;
constexpr unsigned LockCount = 3;
constexpr unsigned MemorySize = 5 * abi::PageSize;

struct Touch {
  unsigned Code; ///< Names the instruction.
  unsigned Offset;
  unsigned Size;
  AccessKind Kind;
};

struct Step {
  enum class Type : uint8_t {
    Site,   ///< Inline code. The touches are those of a shape, at Base.
    Call,   ///< One touch of any kind but atomic.
    Forget, ///< One touch, of kind Allocate.
    Atomic, ///< One touch.
    Fence,
    Acquire,
    Release,
    Replace, ///< Joins thread Other and starts a new one in its place.
  };

  Type Is = Type::Site;
  unsigned Thread = 0;
  std::vector<Touch> Touches;
  unsigned Base = 0;
  unsigned Other = 0; ///< A shape, a lock or a thread.
  abi::Order Order = abi::Order::Relaxed;
  bool IsUpdate = false;
};

/// The members of each inline site, with offsets from the lowest.
const std::vector<std::vector<Touch>> &shapes();

} // namespace racewindow::test

#endif

#ifndef RACEWINDOW_SUPPORT_ACCESSKIND_H
#define RACEWINDOW_SUPPORT_ACCESSKIND_H

#include <cstdint>

namespace racewindow {

/// Allocating and freeing count as plain writes of the whole object.
enum class AccessKind : uint8_t {
  Read,
  Write,
  AtomicRead,
  AtomicWrite,
  Allocate,
  Free,
};

constexpr bool isAtomic(AccessKind Kind) {
  return Kind == AccessKind::AtomicRead || Kind == AccessKind::AtomicWrite;
}

constexpr bool isWrite(AccessKind Kind) {
  return Kind != AccessKind::Read && Kind != AccessKind::AtomicRead;
}

/// Whether two such accesses to one byte race when nothing orders them.
constexpr bool conflicts(AccessKind A, AccessKind B) {
  return (isWrite(A) || isWrite(B)) && !(isAtomic(A) && isAtomic(B));
}

} // namespace racewindow

#endif

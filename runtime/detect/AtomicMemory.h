// Carries out an atomic operation on the program's memory.
#ifndef RACEWINDOW_DETECT_ATOMICMEMORY_H
#define RACEWINDOW_DETECT_ATOMICMEMORY_H

#include "detect/Observer.h"

namespace racewindow {

template <typename Value>
RW_INLINE Value updated(abi::Update How, Value Old, Value By) {
  switch (How) {
  case abi::Update::Exchange:
    break;
  case abi::Update::Add:
    return Old + By;
  case abi::Update::Sub:
    return Old - By;
  case abi::Update::And:
    return Old & By;
  case abi::Update::Or:
    return Old | By;
  case abi::Update::Xor:
    return Old ^ By;
  case abi::Update::Nand:
    return ~(Old & By);
  }
  return By;
}

/// Returns the value found.
template <typename Value>
RW_INLINE Value compareExchange(Value *At, Value Expected, Value New) {
  __atomic_compare_exchange_n(At, &Expected, New, false, __ATOMIC_SEQ_CST,
                              __ATOMIC_SEQ_CST);
  return Expected;
}

// Written out, since the builtin may become a call to libatomic.
RW_INLINE __uint128_t compareExchange(__uint128_t *At, __uint128_t Expected,
                                      __uint128_t New) {
  auto Low = static_cast<uint64_t>(Expected);
  auto High = static_cast<uint64_t>(Expected >> 64);
  asm volatile("lock cmpxchg16b %0"
               : "+m"(*At), "+a"(Low), "+d"(High)
               : "b"(static_cast<uint64_t>(New)),
                 "c"(static_cast<uint64_t>(New >> 64))
               : "memory", "cc");
  return (__uint128_t{High} << 64) | Low;
}

template <typename Value> RW_INLINE Value applyAs(const AtomicOperation &Op) {
  using Type = AtomicOperation::Type;
  auto *At = pointerTo<Value>(Op.At);
  const auto Operand = static_cast<Value>(Op.Value);
  if (Op.Is == Type::CompareExchange)
    return compareExchange(At, static_cast<Value>(Op.Expected), Operand);
  const abi::Update How =
      Op.Is == Type::Store ? abi::Update::Exchange : Op.Info.Operation;
  Value Seen = 0;
  if constexpr (sizeof(Value) <= sizeof(uint64_t)) {
    if (Op.Is == Type::Store &&
        Op.Info.OnSuccess != abi::Order::SequentiallyConsistent) {
      storeShared(*At, Operand);
      return 0;
    }
    if (Op.Is == Type::Load)
      return loadShared(*At);
    if (How == abi::Update::Exchange)
      return __atomic_exchange_n(At, Operand, __ATOMIC_SEQ_CST);
    if (How == abi::Update::Add || How == abi::Update::Sub)
      return __atomic_fetch_add(At, updated<Value>(How, 0, Operand),
                                __ATOMIC_SEQ_CST);
    Seen = loadShared(*At);
  } else if (Op.Is == Type::Load) {
    return compareExchange(At, Seen, Seen);
  }
  for (;;) {
    const Value Found = compareExchange(At, Seen, updated(How, Seen, Operand));
    if (std::exchange(Seen, Found) == Found)
      return Found;
  }
}

/// Returns the value found. It checks nothing and orders nothing.
RW_INLINE __uint128_t applyToMemory(const AtomicOperation &Op) {
  if (Op.Info.Size == 8)
    return applyAs<uint64_t>(Op);
  if (Op.Info.Size == 4)
    return applyAs<uint32_t>(Op);
  if (Op.Info.Size == 1)
    return applyAs<uint8_t>(Op);
  if (Op.Info.Size == 2)
    return applyAs<uint16_t>(Op);
  return applyAs<__uint128_t>(Op);
}

} // namespace racewindow

#endif

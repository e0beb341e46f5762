#ifndef RACEWINDOW_LOCKS_COUNTED_H
#define RACEWINDOW_LOCKS_COUNTED_H

#include "support/Allocator.h"

namespace racewindow {

/// Shares the ownership of a T that has a field `Users`. Not thread-safe.
template <typename T> class Counted {
public:
  constexpr Counted() = default;
  explicit Counted(T *Shared) : Target(Shared) {
    if (Target)
      ++Target->Users;
  }
  Counted(const Counted &Other) : Counted(Other.Target) {}
  Counted(Counted &&Other) noexcept { std::swap(Target, Other.Target); }
  Counted &operator=(Counted Other) noexcept {
    std::swap(Target, Other.Target);
    return *this;
  }
  ~Counted() {
    if (Target && !--Target->Users)
      destroy(Target);
  }

  T *get() const { return Target; }
  T *operator->() const { return Target; }

private:
  T *Target = nullptr;
};

} // namespace racewindow

#endif

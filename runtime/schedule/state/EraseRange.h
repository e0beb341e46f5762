#ifndef RACEWINDOW_SCHEDULE_STATE_ERASERANGE_H
#define RACEWINDOW_SCHEDULE_STATE_ERASERANGE_H

#include "support/HashMap.h"

namespace racewindow {

/// Erases the keys in a range of addresses, calling `Before(Key, Value)` on
/// each. Keys are multiples of \p Stride. Costs the smaller of the range and
/// the map.
template <typename T, typename Visitor>
void eraseRange(HashMap<T> &Map, Address At, size_t Size, size_t Stride,
                Visitor Before) {
  const auto Erase = [&](Address Key) {
    if (T *Found = Map.find(Key)) {
      Before(Key, *Found);
      Map.erase(Key);
    }
  };
  if (Size / Stride <= Map.size()) {
    for (Address Key = roundUp(At, Stride); Key - At < Size; Key += Stride)
      Erase(Key);
    return;
  }
  Vector<Address> Inside;
  Map.forEach([&](uint64_t Key, const T &) {
    if (Key - At < Size)
      Inside.push(Key);
  });
  for (const Address Key : Inside)
    Erase(Key);
}

} // namespace racewindow

#endif

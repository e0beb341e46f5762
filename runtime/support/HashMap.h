#ifndef RACEWINDOW_SUPPORT_HASHMAP_H
#define RACEWINDOW_SUPPORT_HASHMAP_H

#include "support/Vector.h"

namespace racewindow {

/// A map from 64-bit keys, by linear probing. Not thread-safe. Inserting and
/// erasing move the values.
template <typename T> class HashMap {
public:
  size_t size() const { return Count; }

  T *find(uint64_t Key) {
    if (Slots.empty())
      return nullptr;
    Slot &Found = probe(Key);
    return Found.Used ? &Found.Value : nullptr;
  }

  /// Inserts a value-initialized T if the key is new.
  T &operator[](uint64_t Key) {
    if (2 * (Count + 1) > Slots.size())
      grow();
    Slot &Found = probe(Key);
    Count += !std::exchange(Found.Used, true);
    Found.Key = Key;
    return Found.Value;
  }

  void erase(uint64_t Key) {
    if (!find(Key))
      return;
    size_t Gap = &probe(Key) - Slots.begin();
    for (size_t At = next(Gap); Slots[At].Used; At = next(At)) {
      const size_t Displacement = (At - home(Slots[At].Key)) & mask();
      if (Displacement >= ((At - Gap) & mask()))
        std::swap(Slots[std::exchange(Gap, At)], Slots[At]);
    }
    Slots[Gap] = Slot{};
    --Count;
  }

  void clear() {
    Slots.reset();
    Count = 0;
  }

  /// Calls `Visit(Key, Value)` for every entry.
  template <typename Visitor> void forEach(Visitor Visit) {
    for (Slot &Entry : Slots)
      if (Entry.Used)
        Visit(Entry.Key, Entry.Value);
  }

private:
  struct Slot {
    uint64_t Key = 0;
    T Value{};
    bool Used = false;
  };

  size_t mask() const { return Slots.size() - 1; }
  size_t home(uint64_t Key) const { return (scatter(Key) >> 32) & mask(); }
  size_t next(size_t Index) const { return (Index + 1) & mask(); }

  Slot &probe(uint64_t Key) {
    size_t At = home(Key);
    while (Slots[At].Used && Slots[At].Key != Key)
      At = next(At);
    return Slots[At];
  }

  void grow() {
    Vector<Slot> Old = std::move(Slots);
    const size_t Size = std::max<size_t>(8, 2 * Old.size());
    Slots.reserve(Size);
    Slots.resize(Size);
    for (Slot &Entry : Old)
      if (Entry.Used)
        probe(Entry.Key) = std::move(Entry);
  }

  Vector<Slot> Slots;
  size_t Count = 0;
};

} // namespace racewindow

#endif

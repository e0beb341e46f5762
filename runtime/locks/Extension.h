// Keeps an object of a higher layer with the detector's synchronization object,
// so that it goes when its memory is reused.
#ifndef RACEWINDOW_LOCKS_EXTENSION_H
#define RACEWINDOW_LOCKS_EXTENSION_H

#include "detect/SyncTable.h"

namespace racewindow {

/// The base of such an object. It lives until its memory is reused and every
/// hold is dropped. Derived may define `onDisposal`.
template <typename Derived> class Extension : public SyncExtension {
public:
  /// Null if there is none, or one of another type.
  RW_INLINE static Derived *find(Address At) {
    const SyncObject *Object = findSync(At);
    SyncExtension *Found = Object ? loadShared(Object->Extension) : nullptr;
    return Found && Found->Dispose == dispose ? static_cast<Derived *>(Found)
                                              : nullptr;
  }

  static Derived &at(Address At) {
    if (Derived *Found = find(At)) [[likely]]
      return *Found;
    SyncObject &Object = syncAt(At);
    const Guard Hold(Object);
    Derived *Found = find(At);
    return Found ? *Found : replace(Object);
  }

  /// The caller holds the lock of \p Object.
  static Derived &replace(SyncObject &Object) {
    if (Object.Extension)
      Object.Extension->Dispose(Object.Extension);
    auto *New = new (allocate(sizeof(Derived))) Derived(Object.At);
    storeShared(Object.Extension, New);
    return *New;
  }

  void hold() { __atomic_add_fetch(&Holds, 1, __ATOMIC_RELAXED); }
  void drop() {
    if (!__atomic_sub_fetch(&Holds, 1, __ATOMIC_ACQ_REL))
      destroy(static_cast<Derived *>(this));
  }

  Address At;

private:
  friend Derived;
  explicit Extension(Address Name) : SyncExtension{dispose}, At(Name) {}

  static void dispose(SyncExtension *Self) {
    auto &Disposed = *static_cast<Derived *>(Self);
    if constexpr (requires { Disposed.onDisposal(); })
      Disposed.onDisposal();
    Disposed.drop();
  }

  uint32_t Holds = 1;
};

} // namespace racewindow

#endif

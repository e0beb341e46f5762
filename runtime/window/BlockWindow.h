// The plain window rule for one block, shared by rule=window and by
// `racewindow trace`. Two accesses conflict when their threads differ, their
// times differ by at most the window, and at least one writes.
#ifndef RACEWINDOW_WINDOW_BLOCKWINDOW_H
#define RACEWINDOW_WINDOW_BLOCKWINDOW_H

#include "support/Vector.h"

namespace racewindow {

struct WindowAccess {
  uint64_t Thread;
  uint64_t Time;
  bool IsWrite;
};

/// The recent accesses to one block. Adding one takes amortized constant time,
/// plus a step for each conflict.
class BlockWindow {
public:
  /// Calls `OnConflict(EarlierThread)` for each earlier access that conflicts
  /// with \p New, the nearest first. Times must not fall from call to call.
  template <typename Callback>
  void add(const WindowAccess &New, uint64_t Window, Callback OnConflict) {
    const uint64_t Oldest = oldestTime(New.Time, Window);
    (New.IsWrite ? All : Writes).visitOthers(New.Thread, Oldest, OnConflict);
    All.push(New, Oldest);
    if (New.IsWrite)
      Writes.push(New, Oldest);
  }

  /// Whether nothing here can conflict with an access from \p Now on.
  bool hasExpired(uint64_t Now, uint64_t Window) const {
    return All.Entries.empty() ||
           All.Entries.back().Time < oldestTime(Now, Window);
  }

  void clear() {
    All.Entries.clear();
    Writes.Entries.clear();
  }

private:
  static uint64_t oldestTime(uint64_t Now, uint64_t Window) {
    return Now - std::min(Now, Window);
  }

  struct Entry {
    uint64_t Thread;
    uint64_t Time;
    /// How many entries in a row, up to this one, are by this thread.
    size_t Run;
  };

  /// Oldest first. Expired entries stay until they are half of the list.
  struct History {
    template <typename Callback>
    void visitOthers(uint64_t Thread, uint64_t Oldest, Callback &Visit) const {
      size_t End = Entries.size();
      while (End > 0 && Entries[End - 1].Time >= Oldest) {
        const Entry &Nearest = Entries[End - 1];
        if (Nearest.Thread == Thread) {
          End -= std::min(End, Nearest.Run);
        } else {
          Visit(Nearest.Thread);
          --End;
        }
      }
    }

    void push(const WindowAccess &New, uint64_t Oldest) {
      if (!Entries.empty() && Entries[Entries.size() / 2].Time < Oldest)
        Entries.removeIf([&](const Entry &Old) { return Old.Time < Oldest; });
      const bool Continues =
          !Entries.empty() && Entries.back().Thread == New.Thread;
      Entries.push(
          {New.Thread, New.Time, Continues ? Entries.back().Run + 1 : 1});
    }

    Vector<Entry> Entries;
  };

  History All;
  /// Apart, so that a read never steps over other reads.
  History Writes;
};

/// Words one conflict, without a line end, into any kind of stream.
template <typename Stream>
void printConflict(Stream &Out, uint64_t EarlierThread, uint64_t LaterThread) {
  Out << "Conflicting threads [" << EarlierThread << ", " << LaterThread << ']';
}

} // namespace racewindow

#endif

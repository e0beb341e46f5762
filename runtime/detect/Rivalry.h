// Threads that fight over atomic variables also fight over their clocks, and
// two of them may then do less than one would alone. If so, they take turns of
// a fraction of a millisecond, with a spell of both at once between the turns.
#ifndef RACEWINDOW_DETECT_RIVALRY_H
#define RACEWINDOW_DETECT_RIVALRY_H

#include "support/Base.h"

namespace racewindow {

/// One thread's side. Only the rivals read it, and only now and then.
class Rivalry {
public:
  /// The thread has met what \p Other left in a variable.
  RW_INLINE void noteClash(const Rivalry &Other) {
    if (!Clashes) [[unlikely]]
      startSpell(Other);
    ++Clashes;
  }

  /// The thread has replaced \p Old. One that polls, or spins on a lock, keeps
  /// replacing the same few values, and that is no progress.
  RW_INLINE void noteWrite(Address At, uint64_t Old) {
    const uint64_t Hash = (At ^ (Old << 32) ^ Old) * 0x9e3779b97f4a7c15U;
    uint8_t &Known = Recent[Hash >> 60];
    storeShared(Progress,
                Progress + (Known != static_cast<uint8_t>(Hash >> 52)));
    Known = Hash >> 52;
  }

  /// Called before a write, with no lock of the runtime held.
  RW_INLINE void giveWayIfDue() {
    if (Clashes >= SpellClashes << Patience) [[unlikely]]
      endSpell();
  }

private:
  static constexpr uint32_t SpellClashes = 32;

  struct Reading {
    uint64_t Cycle;
    uint64_t Own; ///< This and the next are Progress.
    uint64_t Theirs;
  };

  void startSpell(const Rivalry &Other);
  void endSpell();

  uint64_t Progress = 0;
  uint8_t Recent[16] = {};
  bool IsWaiting = false;

  /// Each turn given in vain doubles the next spell.
  uint8_t Patience = 0;

  uint32_t Clashes = 0;

  const Rivalry *Rival = nullptr;
  Reading Start = {};
};

} // namespace racewindow

#endif

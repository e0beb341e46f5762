// The one question that a strategy answers, and its possible answers.
#ifndef RACEWINDOW_SCHEDULE_CHOICE_H
#define RACEWINDOW_SCHEDULE_CHOICE_H

#include "schedule/StepKind.h"
#include "support/Base.h"

#include <string_view>

namespace racewindow {

/// The main thread is 0, and the others count from 1 in order of creation.
using TaskId = uint32_t;

/// A code address that means the same in every run: a hash of its module's
/// name above its offset in that module.
using SiteId = uint64_t;

class Choice {
public:
  enum class Type : uint8_t {
    Run,      ///< A thread takes its step, or times out if it cannot.
    Spurious, ///< A thread wakes for no reason.
    Signal,   ///< A thread is interrupted by the signal under test.
    Value,    ///< Whom to wake, which store to read, which test to run.
  };

  constexpr Choice() = default;
  constexpr Choice(Type Is, uint32_t Number)
      : Bits((Number << 2) | static_cast<uint32_t>(Is)) {}

  constexpr Type type() const { return static_cast<Type>(Bits & 3); }
  constexpr bool isValue() const { return type() == Type::Value; }

  /// The thread, or the value.
  constexpr uint32_t number() const { return Bits >> 2; }
  constexpr uint32_t bits() const { return Bits; }
  constexpr bool operator==(const Choice &) const = default;

  static constexpr uint32_t MaxNumber = UINT32_MAX >> 2;

private:
  uint32_t Bits = 0;
};

/// Ordered so that the options which a strategy may take come first.
enum class Standing : uint8_t {
  Ordinary,
  Early,    ///< A timeout that fires while time need not pass.
  Unusual,  ///< A spurious wake-up, a signal, or a read of an older store.
  HeldBack, ///< It would be unfair: others must have their turn first.
  Blocked,  ///< Not an option; listed for the sake of its step.
};

/// One answer, with the step that it leads to.
struct Option {
  Address Object = 0;
  SiteId Site = 0;

  /// A hash of the site and its nearest callers.
  uint32_t Context = 0;
  Choice Is;
  StepKind Kind = StepKind::Start;
  Standing Rank = Standing::Ordinary;

  /// It takes the processor from a thread that could and would go on.
  bool IsPreemption = false;

  /// In a trace: the step acquired its lock.
  bool HasLocked = false;

  /// Its price under context bounding.
  constexpr unsigned cost() const {
    return IsPreemption || Rank == Standing::Unusual;
  }
};

constexpr uint64_t mixHash(uint64_t Hash, uint64_t Word) {
  const uint64_t Mixed = scatter(scatter(Hash + 1) ^ Word);
  return Mixed ^ (Mixed >> 29);
}

/// Saved schedules depend on its values.
constexpr uint64_t hashOfName(std::string_view Name) {
  uint64_t Hash = 0;
  for (const char Letter : Name)
    Hash = mixHash(Hash, Letter);
  return Hash;
}

/// Names "this code on this object", whichever thread runs it. Never 0.
constexpr uint64_t eventOf(const Option &Step) {
  return mixHash(Step.Context, Step.Object) | 1;
}

} // namespace racewindow

#endif

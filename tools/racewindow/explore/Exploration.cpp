#include "explore/Exploration.h"

#include "Command.h"
#include "explore/Progress.h"
#include "explore/Simplify.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace racewindow::tool {
namespace {

struct NumberedFailure {
  Failure Found;
  uint64_t Schedule;
};

/// An exit status is a failure only if some other schedule has another.
class ExitStatuses {
public:
  /// Takes a run that exited.
  std::optional<NumberedFailure> judge(const Run &Ended, uint64_t Schedule) {
    const std::optional<Symptom> Shown = Symptom::of(Ended);
    const bool Differs = First && Shown != First->Found.Shown;
    if (Shown && (HasPassed || Differs))
      return NumberedFailure{Failure::of(Ended, *Shown), Schedule};
    if (Shown && !First)
      First = {Failure::of(Ended, *Shown), Schedule};
    HasPassed |= !Shown;
    return HasPassed ? First : std::nullopt;
  }

  /// The status of every schedule so far, or 0.
  unsigned constant() const { return First ? First->Found.Shown.Number : 0; }

private:
  std::optional<NumberedFailure> First;
  bool HasPassed = false;
};

class Exploration {
public:
  Exploration(const Target &ToRun, const Settings &Given, Limits Allowed)
      : Program(ToRun), Chosen(Given), Bounds(Allowed), Known(Given) {}

  Expected<Verdict> run() {
    for (;;) {
      Runner Pool(Program, Bounds.Jobs);
      Expected<std::optional<NumberedFailure>> Failed = search(Pool);
      if (!Failed)
        return Failed.takeError();
      if (!*Failed)
        return conclude(Pool);
      Pool.abandon();
      Progress.erase();
      if (Error Bad = examine(Pool, **Failed))
        return Bad;
      if (Result.Found)
        return std::move(Result);
    }
  }

private:
  Clock::time_point deadline() const {
    return Result.Schedules ? Bounds.FairShare : Bounds.Deadline;
  }

  void restart(Runner &Pool) {
    Pool.abandon();
    Statuses = {};
    Current = makeSearch(Known);
  }

  // Until one schedule has ended, each run tells the next how much room to
  // take.
  Error fill(Runner &Pool) {
    while (Pool.hasRoom() && (Result.Schedules || !Pool.busyCount()) &&
           Result.Schedules + Pool.busyCount() < Bounds.Schedules) {
      std::optional<Trial> Next = Current->next();
      if (!Next)
        break;
      Known.complete(*Next);
      Next->Planned.MayFork = Bounds.MayFork;
      if (Error Bad = Pool.start(std::move(*Next)))
        return Bad;
    }
    return Error::success();
  }

  Expected<std::optional<NumberedFailure>> search(Runner &Pool) {
    restart(Pool);
    while (Clock::now() < deadline() && !Runner::interruption()) {
      Progress.update(Result.Schedules);
      if (Error Bad = fill(Pool))
        return Bad;
      if (!Pool.busyCount())
        break;
      Expected<std::optional<Run>> Ended = Pool.wait(
          std::min(deadline(), Clock::now() + ProgressLine::Interval));
      if (!Ended)
        return Ended.takeError();
      if (!*Ended)
        continue;
      if (std::optional<NumberedFailure> Failed = judge(**Ended))
        return Failed;
      if (Known.learn(**Ended))
        restart(Pool);
      else
        Current->learn(**Ended);
    }
    return std::nullopt;
  }

  std::optional<NumberedFailure> judge(const Run &Ended) {
    const Plan &Planned = Ended.Asked.Planned;
    if (Known.isSizing(Ended) || Ended.Outcome.Is == RunEnd::Abandoned)
      return std::nullopt;
    ++Result.Schedules;
    CutCount += Ended.Outcome.Is == RunEnd::Cut && !Planned.HashesStates;
    DivergedCount +=
        Ended.Outcome.Is == RunEnd::Diverged && Planned.CycleStart == NoStep;
    // With the clock frozen, the program may do what it never could.
    if (Planned.FreezesClock)
      return std::nullopt;
    const std::optional<Symptom> Shown = Symptom::of(Ended);
    if (Shown && Shown->Is != Symptom::Type::ExitStatus)
      return NumberedFailure{Failure::of(Ended, *Shown), Result.Schedules};
    if (Ended.Outcome.Is == RunEnd::Exited)
      return Statuses.judge(Ended, Result.Schedules);
    return std::nullopt;
  }

  Error examine(Runner &Pool, const NumberedFailure &Failed) {
    if (Error Bad = confirm(Program, Failed.Found).moveInto(Result.Found))
      return Bad;
    if (!Result.Found)
      return isolateRuns(Failed);
    Result.FailedAt = Failed.Schedule;
    if (!Bounds.Shrinks || Runner::interruption())
      return Error::success();
    const Failure Simple =
        simplify(Pool, *Result.Found, Chosen, Bounds.MayFork);
    if (Simple.Script == Result.Found->Script)
      return Error::success();
    if (auto Confirmed = expectedToOptional(confirm(Program, Simple));
        Confirmed && *Confirmed)
      Result.Found = std::move(**Confirmed);
    return Error::success();
  }

  // A failure that does not repeat may have come from another run.
  Error isolateRuns(const NumberedFailure &Failed) {
    if (std::exchange(Bounds.MayFork, false))
      Result.Notes.emplace_back(
          "a failure did not repeat in a new process, so each later schedule "
          "had a process of its own, as with --fresh");
    else if (std::exchange(Bounds.Jobs, 1) > 1)
      Result.Notes.emplace_back("runs disturbed each other, so later schedules "
                                "ran one at a time");
    else
      return failure("schedule " + Twine(Failed.Schedule) + " failed (" +
                     Failed.Found.Shown.describe() +
                     ") but does not fail again: the program depends on more "
                     "than the schedule, such as random numbers, process ids "
                     "or files that it leaves behind");
    return Error::success();
  }

  Expected<Verdict> conclude(Runner &Pool) {
    if (!Result.Schedules && !Runner::interruption()) {
      if (Error Stuck = Pool.diagnose())
        return Stuck;
      return failure(
          "the time ran out during the first schedule; raise --time");
    }
    Result.IsVerified = Current->isComplete() && !Pool.busyCount() &&
                        !DivergedCount && !Statuses.constant() &&
                        !Known.HasMergedRaces;
    if (Statuses.constant())
      note("the program exits with status " + Twine(Statuses.constant()) +
           " in every schedule, so that is not a finding");
    if (Known.HasMergedRaces)
      note(
          "the compiler merged some accesses, so threads could not be switched "
          "between them; build with -O0 or with RACEWINDOW_ALL_ACCESSES=1");
    if (Chosen.Model.Signal && !Known.OffersSignal)
      note("the signal was never delivered: it had no handler, or was always "
           "blocked");
    if (CutCount && !Result.IsVerified)
      note(Twine(CutCount) +
           " of the schedules did not end and were cut short");
    if (DivergedCount)
      note(Twine(DivergedCount) +
           " of the schedules did not repeat an earlier one's steps: the "
           "program depends on more than the schedule");
    if (!Known.RacySites.empty())
      note(Twine(Known.RacySites.size()) +
           " racing accesses served as places to switch threads");
    Current->describe(Result.Notes);
    if (Result.IsVerified)
      append_range(Result.Notes, assumptionsOf(Known));
    return std::move(Result);
  }

  void note(const Twine &Text) { Result.Notes.push_back(Text.str()); }

  const Target &Program;
  const Settings &Chosen;
  Limits Bounds;
  Profile Known;
  std::unique_ptr<Search> Current;
  ExitStatuses Statuses;
  ProgressLine Progress;
  Verdict Result;
  uint64_t CutCount = 0;
  uint64_t DivergedCount = 0;
};

} // namespace

Expected<Verdict> explore(const Target &Program, const Settings &Chosen,
                          Limits Bounds) {
  return Exploration(Program, Chosen, Bounds).run();
}

} // namespace racewindow::tool

#include "report/Report.h"

#include "options/Options.h"
#include "report/Exclusive.h"
#include "report/Format.h"
#include "report/Identity.h"
#include "report/LibraryRaces.h"
#include "report/Output.h"
#include "report/SignalMask.h"
#include "report/Suppressions.h"
#include "report/Symbols.h"
#include "support/HashMap.h"

RW_EXPORT [[gnu::weak]] int __tsan_on_finalize(int HasFailed);

namespace racewindow {

constinit ReportHooks Hooks{};

namespace {

/// What became of the first finding with some stacks.
struct Verdict {
  Suppression *SuppressedBy = nullptr;
  bool IsSettled = false;
};

constinit Immortal<HashMap<Verdict>> VerdictsByStackKey;
constinit Immortal<HashMap<bool>> PrintedBySourceKey;

uint64_t Count;

// The child of a vfork shares Count, but it is not the child's.
long CountingProcess;

// Keeps other threads from reporting between the last report and the exit.
bool IsHalting;

bool isTurnedOn(const Finding &Found) {
  const auto IsAtomic = [](const Event &What) {
    return What.Access && isAtomic(What.Access->Kind);
  };
  if (!options().ReportBugs)
    return false;
  switch (Found.Kind) {
  case FindingKind::DataRace:
    // Freeing an atomic variable that is in use is no style of programming.
    return options().ReportAtomicRaces ||
           std::ranges::none_of(Found.Events, IsAtomic) ||
           std::ranges::any_of(Found.Events, [](const Event &What) {
             return What.Access && What.Access->Kind == AccessKind::Free;
           });
  case FindingKind::LockOrderInversion:
    return options().DetectDeadlocks;
  case FindingKind::MutexMisuse:
    return options().ReportMutexBugs;
  default:
    return true;
  }
}

/// The verdict, unless \p Found is new and has yet to be printed.
std::optional<Verdict> screen(const Finding &Found, uint64_t Key) {
  const ReportLock Hold;
  std::optional<Verdict> Result;
  if (const Verdict *Old = VerdictsByStackKey->find(Key))
    Result = *Old;
  else if (hasSuppressions())
    exclusively([&] {
      // The same stacks may go on to touch another variable.
      if (Suppression *Match = suppressionForStacks(Found))
        Result = (*VerdictsByStackKey)[Key] = {Match};
      else if ((Match = suppressionForVariable(Found)))
        Result = {Match};
    });
  if (Result && Result->SuppressedBy)
    ++Result->SuppressedBy->Hits;
  return Result;
}

void countFinding() {
  CountingProcess = rawSyscall(SYS_getpid);
  storeShared(Count, Count + 1);
}

void print(const Finding &Found) {
  Text Out;
  formatText(Out, Found, wantsColor());
  countFinding();
  writeReport(Out.view());
  if (!options().Json)
    return;
  Vector<ScheduleStep> Steps;
  if (Hooks.ListSteps)
    Hooks.ListSteps(Steps);
  Out.clear();
  formatJson(Out, Found, Steps);
  writeJson(Out.view());
}

[[noreturn]] void halt(int StatusWithoutExitCode) {
  rawSyscall(SYS_exit_group, exitStatus(StatusWithoutExitCode));
  __builtin_unreachable();
}

void abortProcess() {
  restoreDefaultAction(SIGABRT);
  const ScopedSignalMask OnlyAbort(~signalBit(SIGABRT));
  rawSyscall(SYS_tgkill, rawSyscall(SYS_getpid), rawSyscall(SYS_gettid),
             SIGABRT);
}

void printSuppressionHits() {
  Text Hits;
  takeSuppressionHits(Hits);
  if (Hits.empty())
    return;
  Text Note;
  Note << "RaceWindow: suppressions that matched (pid "
       << rawSyscall(SYS_getpid) << "):\n"
       << Hits.view();
  writeReport(Note.view());
}

} // namespace

void startReporting() {
  checkSymbolizerOption();
  startOutput();
  loadSuppressions();
}

bool report(const Finding &Found) {
  if (isRaceInFacetCache(Found))
    return false;
  if (Hooks.BeforeSuppressions)
    Hooks.BeforeSuppressions(Found);
  if (!isTurnedOn(Found))
    return true;
  if (isRaceInAtomicPointer(Found))
    return false;
  const uint64_t Key = stackKey(Found);
  if (const std::optional<Verdict> Known = screen(Found, Key))
    return Known->IsSettled;
  if (Hooks.OnFinding && !Hooks.OnFinding(Found))
    return true;

  const bool IsDeadlock = Found.Kind == FindingKind::Deadlock;
  const bool Halts = IsDeadlock || options().HaltOnError;
  bool IsNew = false;
  bool IsSettled = false;
  exclusively([&] {
    IsSettled = isSettledByInnermostPcs(Found);
    (*VerdictsByStackKey)[Key].IsSettled = IsSettled;
    IsNew = !IsHalting &&
            !std::exchange((*PrintedBySourceKey)[sourceKey(Found)], true);
    if (IsNew) {
      IsHalting = Halts;
      print(Found);
    }
  });
  if (IsNew && Hooks.AfterReport)
    Hooks.AfterReport(Found);

  // Not even exitcode=0 makes a success of a program that could not finish.
  if (IsNew && Halts)
    halt(IsDeadlock ? Options().ExitCode : 0);
  return IsSettled;
}

std::span<const char> suppressedGlobalAt(Address At) {
  std::span<const char> Bytes;
  Finding Race;
  Race.At = At;
  if (hasSuppressions())
    exclusively([&] {
      if (!suppressionForVariable(Race))
        return;
      const Variable &Global = *variableAt(At);
      Bytes = {pointerTo<const char>(Global.Start), Global.Size};
    });
  return Bytes;
}

void printFinding(std::string_view Line) {
  if (!options().ReportBugs)
    return;
  Text Out;
  const ReportLock Hold;
  countFinding();
  writeReport((Out << Line << '\n').view());
  if (options().HaltOnError)
    halt(0);
}

void printNote(std::string_view Lines) {
  const ReportLock Hold;
  writeReport(Lines);
}

uint64_t findingCount() { return loadShared(Count); }

int exitStatus(int ProgramStatus) {
  if (Hooks.BeforeExit && !loadShared(IsHalting))
    Hooks.BeforeExit();
  const ReportLock Hold;
  if (options().PrintSuppressions)
    printSuppressionHits();
  stopSymbolizer();
  const bool HasFound = Count && CountingProcess == rawSyscall(SYS_getpid);
  if (!(__tsan_on_finalize ? __tsan_on_finalize(HasFound) : HasFound))
    return ProgramStatus;
  if (Hooks.BeforeFailure)
    std::exchange(Hooks.BeforeFailure, nullptr)();
  if (options().AbortOnError)
    abortProcess();
  return options().ExitCode ? options().ExitCode : ProgramStatus;
}

void resetReportingAfterFork() {
  abandonSymbolizer();
  Count = 0;
  IsHalting = false;
  Text Discarded;
  takeSuppressionHits(Discarded);
}

void prepareReportingForExec() { stopSymbolizer(); }

} // namespace racewindow

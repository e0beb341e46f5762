// racewindow explore: searches each test in turn, and prints the verdicts.
#include "explore/Request.h"
#include "explore/ScheduleFile.h"

#include "llvm/ADT/StringExtras.h"

#include <csignal>

using namespace llvm;

namespace racewindow::tool {
namespace {

Limits limitsForNext(const Request &Asked, Clock::time_point Start,
                     size_t TestsLeft) {
  Limits Bounds = Asked.Bounds;
  if (!Asked.Time)
    return Bounds;
  const Clock::time_point Now = Clock::now();
  const Clock::time_point End = Start + *Asked.Time;
  Bounds.FairShare = Now + ((End - Now) / static_cast<Clock::rep>(TestsLeft));
  // The default is no reason to leave a test without a single schedule.
  Bounds.Deadline = Asked.IsTimeDefault ? Now + std::chrono::minutes(1) : End;
  return Bounds;
}

std::string quoteForShell(StringRef Word) {
  if (!Word.empty() && all_of(Word, [](char Each) {
        return isAlnum(Each) || StringRef("%+,-./:=@_").contains(Each);
      }))
    return Word.str();
  return "'" + join(split(Word, '\''), "'\\''") + "'";
}

void printReplayCommand(const Target &Program, StringRef Path) {
  outs() << "explore: to see it again, run: racewindow replay "
         << quoteForShell(Path) << " --";
  for (const std::string &Word : Program.Words)
    outs() << ' ' << quoteForShell(Word);
}

Error presentFailure(const Target &Program, const Verdict &Reached,
                     StringRef Path) {
  const ScheduleFile Schedule{Program.Fingerprint, Program.Test,
                              *Reached.Found};
  Error NotSaved =
      writeFile(Path, [&](raw_ostream &Out) { Out << Schedule.print(); });
  Expected<bool> Shown = showFailure(Program, *Reached.Found,
                                     ScriptMode::Replay, Visibility::Shown);
  if (!Shown)
    return joinErrors(std::move(NotSaved), Shown.takeError());
  if (NotSaved)
    outs() << "explore: cannot save the schedule: "
           << toString(std::move(NotSaved));
  else
    printReplayCommand(Program, Path);
  const unsigned Count = Reached.Found->Preemptions;
  outs() << "\nexplore: failed at schedule " << Reached.FailedAt << " ("
         << Count << " preemptions)\n";
  return Error::success();
}

void printPass(const Verdict &Reached, const Twine &Label) {
  outs() << "explore: " << Label
         << (Reached.IsVerified ? "verified, all " : "no failure in ")
         << Reached.Schedules << " schedules\n";
  outs().flush();
}

// Ctrl-C is a way to say "enough", but whoever sent anything else should see
// that the search did not run its course.
void passOnTermination() {
  const int Number = Runner::interruption();
  if (!Number || Number == SIGINT)
    return;
  sigset_t Only;
  sigemptyset(&Only);
  sigaddset(&Only, Number);
  signal(Number, SIG_DFL);
  raise(Number);
  sigprocmask(SIG_UNBLOCK, &Only, nullptr);
}

Expected<Outcome> exploreTests(const Request &Asked,
                               ArrayRef<std::string> Tests) {
  Target Program = Asked.Program;
  const Clock::time_point Start = Clock::now();
  Verdict Total;
  Total.IsVerified = true;
  for (size_t I = 0; I < Tests.size() && !Runner::interruption(); ++I) {
    Program.Test = Tests[I];
    const std::string Label = Tests[I].empty() ? "" : Tests[I] + ": ";
    Expected<Verdict> Reached = explore(
        Program, Asked.Chosen, limitsForNext(Asked, Start, Tests.size() - I));
    if (!Reached)
      return failure(Label + toString(Reached.takeError()));
    for (const std::string &Note : Reached->Notes)
      outs() << "explore: " << Label << Note << '\n';
    outs().flush();
    if (Reached->Found) {
      if (Error Bad = presentFailure(Program, *Reached, Asked.OutPath))
        return Bad;
      return Outcome::Finding;
    }
    if (!Label.empty())
      printPass(*Reached, Label);
    Total.Schedules += Reached->Schedules;
    Total.IsVerified &= Reached->IsVerified;
  }
  if (Runner::interruption()) {
    outs() << "explore: interrupted\n";
    Total.IsVerified = false;
  }
  printPass(Total, "");
  passOnTermination();
  return Outcome::Clean;
}

} // namespace

Expected<Outcome> runExplore(const Invocation &Call) {
  Expected<Request> Asked = Request::parse(Call);
  if (!Asked)
    return Asked.takeError();
  std::vector<std::string> Tests(1);
  if (Asked->Program.UsesGoogleTest)
    if (Error Bad = Asked->Program.listTests().moveInto(Tests))
      return Bad;
  return exploreTests(*Asked, Tests);
}

} // namespace racewindow::tool

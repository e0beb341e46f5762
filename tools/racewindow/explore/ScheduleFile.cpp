#include "explore/ScheduleFile.h"

#include "Command.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

#include <csignal>

using namespace llvm;

namespace racewindow::tool {
namespace {

constexpr StringLiteral Magic = "racewindow-schedule";
constexpr unsigned Version = 1;
constexpr StringLiteral Blanks = " \t\r";

/// What precedes the number of a choice, by Choice::Type.
constexpr StringLiteral ChoiceLetters = "twsv";

/// The same list of fields serves printing and parsing.
template <typename File, typename Visitor>
void forEachNumber(File &Schedule, Visitor Visit) {
  auto &Found = Schedule.Found;
  Visit("program", Schedule.Fingerprint, UINT64_MAX);
  Visit("signal", Found.Model.Signal, NSIG - 1);
  Visit("ignore-races", Found.Model.IgnoresRaces, 1);
  Visit("weak-memory", Found.Model.HasWeakMemory, 1);
  Visit("early-timeouts", Found.Model.HasEarlyTimeouts, 1);
  Visit("spurious-wake-ups", Found.Model.HasSpuriousWakeUps, 1);
  Visit("ending", Found.Shown.Is, 2);
  Visit("ending-code", Found.Shown.Number, UINT8_MAX);
  Visit("cycle-start", Found.CycleStart, NoStep);
  Visit("starved-thread", Found.StarvedTask, Choice::MaxNumber);
  Visit("trace", Found.Checksum, UINT64_MAX);
}

void printWrapped(raw_ostream &Out, StringRef Key,
                  ArrayRef<std::string> Words) {
  constexpr size_t WordsPerLine = 12;
  for (size_t At = 0; At < Words.size(); At += WordsPerLine)
    Out << Key << ' '
        << join(Words.drop_front(At).take_front(WordsPerLine), " ") << '\n';
}

std::vector<std::string> spellScript(ArrayRef<Choice> Script) {
  std::vector<std::string> Words;
  while (!Script.empty()) {
    const Choice First = Script.front();
    const size_t Count =
        Script.take_while([&](Choice Each) { return Each == First; }).size();
    Words.push_back(ChoiceLetters[static_cast<size_t>(First.type())] +
                    utostr(First.number()) +
                    (Count > 1 ? "x" + utostr(Count) : ""));
    Script = Script.drop_front(Count);
  }
  return Words;
}

/// All but the last line, which checks these.
std::string printBody(const ScheduleFile &Schedule) {
  std::string Text;
  raw_string_ostream Out(Text);
  Out << Magic << ' ' << Version << '\n';
  if (!Schedule.Test.empty())
    Out << "test " << Schedule.Test << '\n';
  forEachNumber(Schedule, [&](StringRef Key, auto Value, uint64_t) {
    if (Key != "cycle-start" || Schedule.Found.CycleStart != NoStep)
      Out << Key << ' ' << static_cast<uint64_t>(Value) << '\n';
  });
  SmallVector<std::string> Points;
  for (const SiteId Site : Schedule.Found.Points)
    Points.push_back(utohexstr(Site, /*LowerCase=*/true));
  printWrapped(Out, "points", Points);
  printWrapped(Out, "steps", spellScript(Schedule.Found.Script));
  return Text;
}

uint64_t checkOf(StringRef Body) {
  return xxh3_64bits(arrayRefFromStringRef(Body));
}

Error parseStep(StringRef Word, std::vector<Choice> &Script) {
  const size_t Type = ChoiceLetters.find(Word.front());
  StringRef Rest = Word.drop_front();
  uint32_t Number = 0;
  uint32_t Count = 1;
  if (Type == StringRef::npos || Rest.consumeInteger(10, Number) ||
      (Rest.consume_front("x") && Rest.consumeInteger(10, Count)) ||
      !Rest.empty() || Number >= MaxSteps)
    return failure("'" + Word + "' is not a step");
  if (Script.size() + Count > MaxSteps)
    return failure("more than " + Twine(MaxSteps) + " steps");
  Script.insert(Script.end(), Count,
                Choice(static_cast<Choice::Type>(Type), Number));
  return Error::success();
}

Error parseField(StringRef Key, StringRef Word, ScheduleFile &Schedule) {
  if (Key == "steps")
    return parseStep(Word, Schedule.Found.Script);
  if (Key == "test") {
    Schedule.Test = Word;
    return Error::success();
  }
  bool IsKnown = Key == "points";
  bool IsValid =
      IsKnown && to_integer(Word, Schedule.Found.Points.emplace_back(), 16);
  forEachNumber(Schedule, [&]<typename T>(StringRef Name, T &Field,
                                          uint64_t Most) {
    uint64_t Value = 0;
    IsKnown |= Name == Key;
    if (Name == Key && (IsValid = to_integer(Word, Value, 10) && Value <= Most))
      Field = static_cast<T>(Value);
  });
  if (!IsKnown)
    return failure("unknown key '" + Key + "'");
  return IsValid ? Error::success()
                 : failure("bad value '" + Word + "' for '" + Key + "'");
}

Error parseHeading(ArrayRef<StringRef> Words) {
  if (Words.size() != 2 || Words[0] != Magic)
    return failure("not a schedule file: it does not start with '" + Magic +
                   "'");
  if (Words[1] != utostr(Version))
    return failure("the file has version " + Words[1] +
                   ", and this RaceWindow reads version " + Twine(Version));
  return Error::success();
}

} // namespace

std::string ScheduleFile::print() const {
  const std::string Body = printBody(*this);
  return Body + "check " + utostr(checkOf(Body)) + "\n";
}

Expected<ScheduleFile> ScheduleFile::parse(StringRef Text) {
  Text.consume_front("\xef\xbb\xbf");
  ScheduleFile Schedule;
  bool HasHeading = false;
  StringRef Check;
  const auto ParseLine = [&](ArrayRef<StringRef> Words) -> Error {
    if (!std::exchange(HasHeading, true))
      return parseHeading(Words);
    if (Words.size() < 2)
      return failure("'" + Words[0] + "' has no value");
    for (const StringRef Word : Words.drop_front()) {
      if (Words[0] == "check")
        Check = Word;
      else if (Error Bad = parseField(Words[0], Word, Schedule))
        return Bad;
    }
    return Error::success();
  };

  unsigned LineNumber = 0;
  for (const StringRef Line : split(Text, '\n')) {
    ++LineNumber;
    SmallVector<StringRef> Words;
    SplitString(Line.split('#').first, Words, Blanks);
    if (Words.empty())
      continue;
    if (Error Bad = ParseLine(Words))
      return failure("line " + Twine(LineNumber) + ": " +
                     toString(std::move(Bad)));
  }
  if (!HasHeading)
    return failure("not a schedule file: it is empty");
  if (Check.empty())
    return failure("the file is cut short: its 'check' line is missing");
  const Failure &Found = Schedule.Found;
  if (Check != utostr(checkOf(printBody(Schedule))) ||
      (Found.CycleStart != NoStep && Found.CycleStart >= Found.Script.size()))
    return failure("the file is damaged: it does not match its 'check' line");
  return Schedule;
}

} // namespace racewindow::tool

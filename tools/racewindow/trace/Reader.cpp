#include "trace/Reader.h"

#include "Command.h"
#include "trace/PlainLines.h"
#include "trace/Tuples.h"
#include "window/TraceFormat.h"

#include "llvm/Support/Parallel.h"

using namespace llvm;

namespace racewindow::tool {
namespace {

/// A header may have a comment, a column titled "Thread #", or be part of a
/// title such as "Accesses (time, thread, block, op)".
std::optional<Layout> asHeader(StringRef Text) {
  const StringRef InBrackets = Text.split('(').second.split(')').first;
  for (const StringRef Part : {withoutComment(Text), Text, InBrackets})
    if (auto Header = expectedToStdOptional(Layout::fromHeader(splitRow(Part))))
      return Header;
  return std::nullopt;
}

/// Nothing but separators, the rule under a table's header, or a code fence.
bool isFiller(StringRef Text) {
  return Text.find_first_not_of("-=+|:;` \t") == StringRef::npos ||
         splitRow(Text).Fields.empty();
}

class Reader {
public:
  Reader(StringRef Text, Record *Room) : Rest(Text), First(Room), Next(Room) {}

  /// After an error, place() is where it lies.
  Error readAll();
  const char *place() const { return Rest.data(); }
  ReadTrace result() const;

private:
  Error readLines(bool StopsAtFirstRecord);
  void readInParallel();
  Error readLine();
  Error readComment(StringRef Comment);
  Error readRow(StringRef Text, bool MayBeTitle);
  Error checkTitle(const Row &FirstRecord);
  bool hasRecords() const { return Next != First; }

  StringRef Rest;
  Record *First;
  Record *Next;
  std::vector<Run> LaterRuns;

  Layout Columns;
  bool HasHeader = false;
  bool HasMergedAccesses = false;

  /// The last line of text before the header or the first record.
  StringRef Title;

  /// That of the last record, if the lines after it may take the fast path.
  std::optional<char> PlainSeparator;
};

ReadTrace Reader::result() const {
  ReadTrace Result{LaterRuns, HasMergedAccesses};
  Result.Runs.emplace(Result.Runs.begin(), First, Next);
  erase_if(Result.Runs, std::mem_fn(&Run::empty));
  return Result;
}

Error Reader::readLines(bool StopsAtFirstRecord) {
  while (!Rest.empty() && !(StopsAtFirstRecord && hasRecords())) {
    if (PlainSeparator)
      readPlainLines(Rest, Columns, *PlainSeparator, Next);
    if (Error Bad = readLine())
      return Bad;
  }
  return Error::success();
}

/// Bets that the rest can be cut at line ends: that it has no other header, no
/// list across a cut and no error. If the bet is lost, nothing has been read.
void Reader::readInParallel() {
  constexpr size_t PartSize = 16 << 20;
  if (Rest.size() <= PartSize)
    return;
  std::vector<Reader> Parts;
  Record *Room = Next;
  for (StringRef Uncut = Rest; !Uncut.empty();) {
    Reader &Part = Parts.emplace_back(*this);
    Part.Rest = Uncut.take_front(Uncut.find('\n', PartSize));
    Part.Next = Room;
    Room += maxRecords(Part.Rest.size());
    Uncut = Uncut.substr(Part.Rest.size());
  }
  std::vector<Run> Runs(Parts.size());
  std::atomic<bool> IsLost = false;
  parallelFor(0, Parts.size(), [&](size_t Index) {
    Reader &Part = Parts[Index];
    Record *Start = Part.Next;
    if (errorToBool(Part.readLines(false)) || Part.Columns != Columns)
      IsLost = true;
    Runs[Index] = {Start, Part.Next};
  });
  if (IsLost)
    return;
  HasMergedAccesses = any_of(Parts, std::mem_fn(&Reader::HasMergedAccesses));
  LaterRuns = std::move(Runs);
  Rest = {};
}

Error Reader::readAll() {
  if (Error Bad = readLines(/*StopsAtFirstRecord=*/true))
    return Bad;
  readInParallel();
  if (Error Bad = readLines(/*StopsAtFirstRecord=*/false))
    return Bad;
  if (hasRecords() || HasHeader || Title.empty())
    return Error::success();
  Rest = Title;
  return failure(
      "found text but no records; a record is thread, block, time and R or W");
}

Error Reader::readLine() {
  const StringRef Line =
      Rest.take_until([](char Each) { return Each == '\n' || Each == '\r'; });
  const StringRef Trimmed = Line.ltrim();
  if (Line.contains('\0'))
    return failure("this is not text: it has a NUL byte");

  if (withoutComment(Trimmed.take_front(2)).empty()) {
    if (Error Bad = readComment(Trimmed))
      return Bad;
  } else if (const auto Start = findTupleList(Line);
             Start &&
             (!hasRecords() || Line.size() - Trimmed.size() == *Start)) {
    Rest = Rest.drop_front(*Start);
    return readTupleList(
        Rest, [&](StringRef Tuple) { return readRow(Tuple, false); });
  } else if (Error Bad = readRow(Line, !HasHeader && !hasRecords())) {
    return Bad;
  }
  Rest = Rest.substr(Line.size() + 1);
  return Error::success();
}

Error Reader::readComment(StringRef Comment) {
  HasMergedAccesses |= Comment.rtrim() == StringRef(TraceMergedMark);
  unsigned Version = 0;
  if (Comment.consume_front(TraceSignature) &&
      !Comment.consumeInteger(10, Version) && Version > TraceVersion)
    return failure("this trace has version " + Twine(Version) +
                   "; reading it needs a newer RaceWindow");

  // Many programs write their header as a comment. In "#,thread,..." it is a
  // column's title instead.
  if (HasHeader || hasRecords())
    return Error::success();
  const Row Words = splitRow(Comment.ltrim("#/"));
  if (Words.Fields.size() - count(Words.Fields, "") == ColumnCount ||
      Comment.starts_with("#,") || Comment.starts_with("#;"))
    if (const auto Header = expectedToStdOptional(Layout::fromHeader(Words)))
      Columns = *Header;
  return Error::success();
}

Error Reader::readRow(StringRef Text, bool MayBeTitle) {
  Row Values = Columns.split(Text);
  Expected<Record> Parsed = Columns.read(Values);
  if (const StringRef Bare = withoutComment(Text); !Parsed && Bare != Text) {
    consumeError(Parsed.takeError());
    Values = Columns.split(Bare);
    Parsed = Columns.read(Values);
  }
  if (Parsed) {
    if (Error Bad = checkTitle(Values))
      return Bad;
    *Next++ = *Parsed;
    if (!Columns.hasExtraFields())
      PlainSeparator = Values.Separator;
    return Error::success();
  }

  Error Problem = Parsed.takeError();
  if (const std::optional<Layout> Header = asHeader(Text)) {
    Columns = *Header;
    HasHeader = true;
    PlainSeparator.reset();
  } else if (!isFiller(Text)) {
    if (!MayBeTitle || resemblesRecord(Values)) {
      if (Error Bad = checkTitle(Values)) {
        consumeError(std::move(Problem));
        return Bad;
      }
      return Problem;
    }
    Title = Text;
  }
  consumeError(std::move(Problem));
  return Error::success();
}

/// A line shaped like the records below it is their header or a faulty record.
/// To skip it would be to guess the order of the columns.
Error Reader::checkTitle(const Row &FirstRecord) {
  if (HasHeader || hasRecords() || Title.empty())
    return Error::success();
  const Row Titles = splitRow(Title);
  const bool IsAlike =
      Titles.Fields.size() == FirstRecord.Fields.size() ||
      (Titles.Separator != Blanks && Titles.Fields.size() >= ColumnCount - 1);
  if (Titles.Separator != FirstRecord.Separator || !IsAlike)
    return Error::success();
  Rest = Title;
  return failure(
      toString(Layout::fromHeader(Titles).takeError()) +
      "; name the columns thread, block, time and op, or start a title with #");
}

/// The line, whichever line ends the text has, and the column unless it is 1.
std::string describePlace(StringRef Before) {
  const size_t Line =
      1 + Before.count('\n') + Before.count('\r') - Before.count("\r\n");
  const size_t Offset = Before.size() - (Before.find_last_of("\r\n") + 1);
  return std::to_string(Line) +
         (Offset ? ":" + std::to_string(Offset + 1) : "");
}

} // namespace

Expected<ReadTrace> readTrace(StringRef Name, StringRef Text, Record *Room) {
  Text.consume_front("\ufeff");
  Reader Input(Text, Room);
  if (Error Bad = Input.readAll())
    return failure(Name + ":" +
                   describePlace(Text.take_front(Input.place() - Text.data())) +
                   ": " + toString(std::move(Bad)));
  return Input.result();
}

} // namespace racewindow::tool

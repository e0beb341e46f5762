#include "trace/Layout.h"

#include "Command.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace racewindow::tool {
namespace {

/// For each column, its own name and then the others that it goes by.
constexpr StringLiteral Names[ColumnCount] = {
    "thread threads tid thr",
    "block blocks blk memoryblock memblock cacheline address addr location",
    "time timestamp ts tick ticks clock cycle",
    "op operation optype rw readwrite access accesstype type kind mode action",
};

StringRef nameOf(size_t Which) { return Names[Which].split(' ').first; }

/// Drops case, punctuation, a unit in brackets and a word such as "id".
std::string simplify(StringRef Title) {
  std::string Letters;
  for (const char Each : Title.take_front(Title.find_first_of("([")))
    if (isAlnum(Each))
      Letters += toLower(Each);
  StringRef Name = Letters;
  if (Name != "tid")
    for (const StringRef Suffix : {"id", "number", "num", "no", "index", "ns"})
      if (Name.consume_back(Suffix))
        break;
  return Name.str();
}

bool isNameOf(size_t Which, StringRef Title) {
  return is_contained(split(Names[Which], ' '), simplify(Title));
}

/// Where blanks separate the fields, "Thread ID" is still one title.
void joinTitles(Row &Header) {
  SmallVector<StringRef, 8> Titles;
  for (const StringRef Word : Header.Fields) {
    const auto Continues = [&](size_t Which) {
      return isNameOf(Which, Titles.back()) &&
             isNameOf(Which, (Titles.back() + Word).str());
    };
    if (Titles.empty() || none_of(seq(ColumnCount), Continues))
      Titles.push_back(Word);
  }
  Header.Fields = std::move(Titles);
}

Expected<size_t> findColumn(size_t Which, ArrayRef<StringRef> Titles) {
  SmallVector<size_t> Exact, Alike;
  for (const auto [Index, Title] : enumerate(Titles))
    if (isNameOf(Which, Title))
      (simplify(Title) == nameOf(Which) ? Exact : Alike).push_back(Index);
  const ArrayRef<size_t> Found = Exact.empty() ? Alike : Exact;
  if (Found.size() == 1)
    return Found.front();
  return failure("the header has " +
                 Twine(Found.empty() ? "no" : "more than one") +
                 " column for '" + nameOf(Which) + "'");
}

Error badValue(size_t Which, StringRef Field, StringRef Wanted) {
  if (Field.empty())
    return failure("the " + nameOf(Which) + " is missing");
  constexpr size_t MaxShown = 40;
  std::string Shown;
  raw_string_ostream Out(Shown);
  printEscapedString(Field.take_front(MaxShown), Out);
  return failure("the " + nameOf(Which) + " '" + Shown + "' is not " + Wanted);
}

void dropEmptyFields(Row &Values) { erase(Values.Fields, StringRef()); }

} // namespace

Expected<Layout> Layout::fromHeader(Row Header) {
  if (Header.Separator == Blanks)
    joinTitles(Header);
  // Tabs may be repeated to line things up, but a leading one is a column.
  if (Header.Separator == '\t' && !Header.Fields.empty() &&
      !Header.Fields[0].empty() &&
      Header.Fields.size() - count(Header.Fields, "") == ColumnCount)
    dropEmptyFields(Header);

  Layout Result;
  Result.Width = Header.Fields.size();
  Result.Separator = Header.Separator;
  for (const size_t Which : seq(ColumnCount))
    if (Error Bad =
            findColumn(Which, Header.Fields).moveInto(Result.Positions[Which]))
      return Bad;
  return Result;
}

Row Layout::split(StringRef Text) const {
  if (hasExtraFields())
    return splitRow(Text, Separator);

  Row Values = splitRow(Text);
  // Tabs line things up, and a spreadsheet may have a margin of empty columns.
  if (Values.Separator == '\t')
    dropEmptyFields(Values);
  const auto *FirstFilled =
      find_if_not(Values.Fields, std::mem_fn(&StringRef::empty));
  if (Values.Fields.size() > ColumnCount)
    Values.Fields.erase(Values.Fields.begin(), FirstFilled);
  if (Values.Fields.size() < ColumnCount && Values.Separator != Blanks) {
    // Typed by hand, with a blank in the place of some separators.
    Row Words{{}, Values.Separator};
    for (const StringRef Field : Values.Fields)
      append_range(Words.Fields, splitRow(Field, Blanks).Fields);
    if (Words.Fields.size() == ColumnCount)
      return Words;
  }
  return Values;
}

Expected<Record> Layout::read(const Row &Values) const {
  const size_t Count = Values.Fields.size();
  if (Count > Width || Count <= *max_element(Positions))
    return failure("expected " + Twine(Width) + " fields" +
                   (hasExtraFields() ? ", as in the header,"
                                     : " (thread, block, time and op)") +
                   " but found " + Twine(Count));

  uint64_t Numbers[OpColumn] = {};
  for (const size_t Which : seq<size_t>(OpColumn)) {
    const StringRef Field = Values.Fields[Positions[Which]];
    const std::optional<uint64_t> Number = parseInteger(Field);
    if (!Number)
      return badValue(Which, Field,
                      "a whole number from 0 to 2^64-1, in plain digits or in "
                      "hexadecimal after 0x");
    if (Which == ThreadColumn && *Number > MaxThread)
      return badValue(Which, Field, "below 2^63");
    Numbers[Which] = *Number;
  }
  const StringRef Operation = Values.Fields[Positions[OpColumn]];
  const std::optional<bool> IsWrite = parseIsWrite(Operation);
  if (!IsWrite)
    return badValue(OpColumn, Operation, "R, W, read or write");
  return Record{Numbers[BlockColumn], Numbers[TimeColumn],
                Numbers[ThreadColumn], *IsWrite};
}

} // namespace racewindow::tool

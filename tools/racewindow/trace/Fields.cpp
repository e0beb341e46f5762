#include "trace/Fields.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace racewindow::tool {
namespace {

constexpr StringLiteral WhiteSpace = " \t\r\n";
constexpr size_t FieldsInRecord = 4;

/// Word processors and web pages add the ones outside ASCII: a no-break space,
/// a zero-width space, a byte-order mark and curly quotes.
StringRef unwrap(StringRef Field) {
  constexpr StringLiteral Foreign[] = {"\u00a0", "\u200b", "\ufeff", "\u2018",
                                       "\u2019", "\u201c", "\u201d"};
  for (;;) {
    Field = Field.trim(" \t\r\n\"'");
    if (Field.empty() || (isASCII(Field.front()) && isASCII(Field.back())))
      return Field;
    if (none_of(Foreign, [&](StringRef Mark) {
          return Field.consume_front(Mark) || Field.consume_back(Mark);
        }))
      return Field;
  }
}

/// The length of the quoted text that starts \p Text, or 0 if none does.
size_t quotedLength(StringRef Text) {
  const StringRef Quote = Text.take_front();
  size_t End = 0;
  // A doubled quote closes one stretch and opens the next.
  while ((Quote == "\"" || Quote == "'") && Text.substr(End, 1) == Quote) {
    const size_t Closing = Text.find(Quote, End + 1);
    if (Closing == StringRef::npos)
      break;
    End = Closing + 1;
  }
  return End;
}

/// The digits of 932.0 or 9.32E+02. Empty if the number is not whole, if it may
/// have been rounded (1.2E+09), or if its point may mark thousands (1.000).
std::string wholePart(StringRef Number) {
  const StringRef Mantissa = Number.take_front(Number.find_first_of("eE"));
  const auto [Whole, Fraction] = Mantissa.split('.');
  StringRef Exponent = Number.substr(Mantissa.size() + 1);
  Exponent.consume_front("+");
  size_t Shift = 0;
  if (Mantissa == Number ? Fraction.size() == 3
                         : Exponent.getAsInteger(10, Shift))
    return "";
  if (Shift > Fraction.size() || !Fraction.drop_front(Shift).ltrim('0').empty())
    return "";
  return (Whole + Fraction.take_front(Shift)).str();
}

} // namespace

Row splitRow(StringRef Text, char Separator) {
  Row Result{{}, Separator};
  const StringRef Stops =
      Separator == Blanks ? StringRef(WhiteSpace) : StringRef(&Separator, 1);
  while (!Text.empty()) {
    Text =
        Text.ltrim(Separator == '\t' ? StringRef(" ") : StringRef(WhiteSpace));
    const StringRef Field =
        Text.take_front(Text.find_first_of(Stops, quotedLength(Text)));
    Result.Fields.push_back(unwrap(Field));
    Text = Text.substr(Field.size() + 1);
  }
  while (!Result.Fields.empty() && Result.Fields.back().empty())
    Result.Fields.pop_back();
  return Result;
}

Row splitRow(StringRef Text) {
  Row Best;
  for (const char Separator : {',', ';', '|', '\t'}) {
    if (!Text.contains(Separator))
      continue;
    Row Candidate = splitRow(Text, Separator);
    if (Candidate.Fields.size() >= FieldsInRecord || Candidate.Fields.empty())
      return Candidate;
    if (Candidate.Fields.size() > Best.Fields.size())
      Best = std::move(Candidate);
  }
  if (Best.Fields.empty())
    return splitRow(Text, Blanks);
  // A spreadsheet quotes a whole row that it took for one cell.
  if (Best.Fields.size() == 1 && Best.Fields[0].size() < Text.size())
    return splitRow(Best.Fields[0]);
  return Best;
}

StringRef withoutComment(StringRef Text) {
  return Text.take_front(std::min(Text.find('#'), Text.find("//")));
}

std::optional<uint64_t> parseInteger(StringRef Field) {
  Field.consume_front("+");
  const unsigned Radix = Field.consume_front_insensitive("0x") ? 16 : 10;
  std::string Digits;
  if (Radix == 10 && Field.find_first_of(".eE") != StringRef::npos)
    Field = Digits = wholePart(Field);
  uint64_t Value = 0;
  if (Field.getAsInteger(Radix, Value))
    return std::nullopt;
  return Value;
}

std::optional<bool> parseIsWrite(StringRef Field) {
  return StringSwitch<std::optional<bool>>(Field)
      .CaseLower("r", false)
      .CaseLower("read", false)
      .CaseLower("w", true)
      .CaseLower("write", true)
      .Default(std::nullopt);
}

bool resemblesRecord(const Row &Candidate) {
  size_t Filled = 0, Numbers = 0, Operations = 0;
  for (const StringRef Field : Candidate.Fields) {
    Filled += !Field.empty();
    Numbers += parseInteger(Field).has_value();
    Operations += parseIsWrite(Field).has_value();
  }
  // Prose is separated by blanks too, so those need more evidence.
  const bool IsProse = Candidate.Separator == Blanks;
  const size_t Values = Numbers + Operations;
  return 2 * Values > Filled ||
         (!IsProse && (Operations || (Values >= 2 && 2 * Values == Filled))) ||
         (Filled == FieldsInRecord && Numbers &&
          parseIsWrite(Candidate.Fields.back()));
}

} // namespace racewindow::tool

#include "report/SuppressionList.h"

namespace racewindow {
namespace {

constexpr std::string_view TypeNames[] = {
    "race",          "race_top", "mutex", "deadlock", "called_from_lib",
    "false_sharing", "thread",   "signal"};
static_assert(std::size(TypeNames) ==
              static_cast<size_t>(Suppression::Type::Signal) + 1);

/// A '#' inside a word is no comment: lambdas are named "{lambda()#1}".
std::string_view withoutComment(std::string_view Line) {
  if (Line.starts_with('#'))
    return {};
  return takeFront(Line, std::min(Line.find(" #"), Line.find("\t#")));
}

std::string_view takeLine(std::string_view &Rest) {
  const std::string_view Line = takeFront(Rest, Rest.find_first_of("\r\n"));
  Rest.remove_prefix(Line.size());
  consume(Rest, "\r");
  consume(Rest, "\n");
  return Line;
}

bool parseLine(std::string_view Line, Vector<Suppression> &List, Text &Cause) {
  constexpr size_t LongestQuote = 80;
  if (!contains(Line, ":")) {
    Cause << "expected type:pattern, not '" << takeFront(Line, LongestQuote)
          << '\'';
    return false;
  }
  const std::string_view Type = trim(takeUntil(Line, ":"));
  const auto *Found = std::ranges::find(TypeNames, Type);
  if (Found == std::end(TypeNames)) {
    Cause << "unknown suppression type '" << takeFront(Type, LongestQuote)
          << "'; the types are";
    for (const std::string_view &Name : TypeNames)
      Cause << (&Name == TypeNames ? " " : ", ") << Name;
    return false;
  }
  if (trim(Line).empty()) {
    Cause << "no pattern after '" << Type << ":'";
    return false;
  }
  List.push({static_cast<Suppression::Type>(Found - TypeNames), trim(Line)});
  return true;
}

} // namespace

std::string_view nameOf(Suppression::Type Type) {
  return TypeNames[static_cast<size_t>(Type)];
}

bool parseSuppressions(std::string_view Lines, Vector<Suppression> &List,
                       Text &Error) {
  for (size_t Number = 1; !Lines.empty(); ++Number) {
    const std::string_view Line = trim(withoutComment(takeLine(Lines)));
    if (Text Cause; !Line.empty() && !parseLine(Line, List, Cause)) {
      Error << Number << ": " << Cause.view();
      return false;
    }
  }
  return true;
}

bool matchesPattern(std::string_view Pattern, std::string_view Name) {
  if (Name.empty())
    return false;
  bool IsTiedToStart = consume(Pattern, "^");
  const bool IsTiedToEnd = Pattern.ends_with('$');
  Pattern.remove_suffix(IsTiedToEnd);

  // The earliest place for each piece leaves the most room for the rest.
  while (true) {
    const bool IsLast = !contains(Pattern, "*");
    const std::string_view Piece = takeUntil(Pattern, "*");
    if (IsLast && IsTiedToEnd)
      return IsTiedToStart ? Name == Piece : Name.ends_with(Piece);
    const size_t Found = Name.find(Piece);
    if (Found == Name.npos || (IsTiedToStart && Found != 0))
      return false;
    if (IsLast)
      return true;
    Name.remove_prefix(Found + Piece.size());
    IsTiedToStart = false;
  }
}

} // namespace racewindow

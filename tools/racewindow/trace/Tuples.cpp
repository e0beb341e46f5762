#include "trace/Tuples.h"

#include "Command.h"
#include "trace/Layout.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace racewindow::tool {
namespace {

constexpr StringLiteral Opening = "([{";
constexpr StringLiteral Closing = ")]}";
constexpr StringLiteral Brackets = "([{)]}";

bool startsList(StringRef Text, bool HasPrefix) {
  const StringRef Inside = Text.ltrim("([{ \t");
  if (withoutComment(Inside).empty() || Inside.starts_with("/*"))
    return true;
  const Row First = splitRow(Inside.take_front(Inside.find_first_of(Brackets)));
  if (First.Fields.empty())
    return Inside.ltrim(")]}; \t").empty();
  if (First.Fields.size() > 2 && resemblesRecord(First))
    return true;
  // A title may name the columns in brackets, but does not nest them.
  const bool IsNested = Text.drop_front().ltrim().find_first_of(Opening) == 0;
  return IsNested ||
         (!HasPrefix && !errorToBool(Layout::fromHeader(First).takeError()));
}

/// The length of the comment that starts \p Text, or 0 if none does.
size_t commentLength(StringRef Text) {
  if (Text.starts_with("#") || Text.starts_with("//"))
    return std::min(Text.find_first_of("\r\n"), Text.size());
  const size_t End =
      Text.starts_with("/*") ? Text.find("*/", 2) : StringRef::npos;
  return End == StringRef::npos ? 0 : End + 2;
}

} // namespace

std::optional<size_t> findTupleList(StringRef Line) {
  constexpr size_t MaxPrefix = 200;
  const StringRef Head = withoutComment(Line.take_front(MaxPrefix));
  for (size_t At = Head.find_first_of(Opening); At != StringRef::npos;
       At = Head.find_first_of(Opening, At + 1)) {
    const Row Prefix = splitRow(Line.take_front(At));
    if (resemblesRecord(Prefix))
      break;
    if (startsList(Line.substr(At), !Prefix.Fields.empty()))
      return At;
  }
  return std::nullopt;
}

Error readTupleList(StringRef &Text, function_ref<Error(StringRef)> OnTuple) {
  SmallVector<StringRef> Open;
  const auto ExpectedCloser = [&] {
    return Closing[Opening.find(Open.back())];
  };
  // Whether the innermost open bracket has held nothing yet.
  bool IsFresh = false;

  while (!Text.empty()) {
    const char Next = Text.front();
    size_t Length = 1;
    if (Next == '\n' || Next == '\r') {
      if (Open.empty())
        break;
    } else if (Opening.contains(Next)) {
      Open.push_back(Text.take_front());
      IsFresh = true;
    } else if (Closing.contains(Next)) {
      if (Open.empty() || Next != ExpectedCloser())
        return failure("this '" + Twine(Next) + "' matches no open bracket");
      Open.pop_back();
      IsFresh = false;
    } else if (const size_t Comment = commentLength(Text)) {
      Length = Comment;
    } else if (!isSpace(Next) && (IsFresh || (Next != ',' && Next != ';'))) {
      const StringRef Tuple =
          Text.take_until([](char Each) { return Brackets.contains(Each); });
      if (!IsFresh || Text.substr(Tuple.size(), 1).find_first_of(Opening) == 0)
        return failure("expected a tuple in brackets, or the end of the list");
      if (Error Bad = OnTuple(Tuple))
        return Bad;
      Length = Tuple.size();
    }
    Text = Text.drop_front(Length);
  }
  if (Open.empty())
    return Error::success();
  Text = Open.back();
  return failure("this '" + Text + "' is never closed");
}

} // namespace racewindow::tool

#include "Findings.h"
#include "report/JsonVersion.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace racewindow::tool::report {
namespace {

/// Reads the fields of one object, and remembers whether any was wrong.
class Fields {
public:
  Fields(const json::Value &Value, json::Path Where)
      : Object(Value.getAsObject()), Where(Where), IsValid(Object) {
    if (!Object)
      Where.report("expected an object");
  }

  template <typename T> Fields &optional(StringLiteral Key, T &Field);

  template <typename T> Fields &required(StringLiteral Key, T &Field) {
    if (IsValid && !Object->get(Key)) {
      Where.field(Key).report("missing value");
      IsValid = false;
    }
    return optional(Key, Field);
  }

  bool isValid() const { return IsValid; }

private:
  const json::Object *Object;
  json::Path Where;
  bool IsValid;
};

void readFields(Fields &From, Frame &Into) {
  From.optional("function", Into.Function)
      .optional("file", Into.File)
      .optional("line", Into.Line)
      .optional("column", Into.Column)
      .optional("module", Into.Module)
      .optional("offset", Into.Offset)
      .optional("library", Into.IsLibrary);
}

void readFields(Fields &From, Trace &Into) {
  From.optional("text", Into.Text)
      .optional("stack", Into.Stack)
      .optional("truncated", Into.IsTruncated);
}

void readFields(Fields &From, Excerpt &Into) {
  From.required("first_line", Into.FirstLine).required("lines", Into.Lines);
}

void readFields(Fields &From, Access &Into) {
  From.required("kind", Into.Kind)
      .required("address", Into.Address)
      .required("size", Into.Size);
}

void readFields(Fields &From, Deed &Into) {
  From.optional("thread", Into.Thread)
      .optional("action", Into.Action)
      .optional("object", Into.Object)
      .required("place", Into.Place)
      .optional("source", Into.Source);
}

void readFields(Fields &From, Event &Into) {
  readFields(From, static_cast<Deed &>(Into));
  readFields(From, static_cast<Trace &>(Into));
  From.optional("access", Into.Touched)
      .optional("waits_for", Into.WaitsFor)
      .optional("locks", Into.Locks);
}

void readFields(Fields &From, Step &Into) {
  readFields(From, static_cast<Deed &>(Into));
  From.optional("preemption", Into.IsPreemption)
      .optional("starts_cycle", Into.StartsCycle);
}

void readFields(Fields &From, Location &Into) {
  readFields(From, static_cast<Trace &>(Into));
  From.optional("type", Into.Type)
      .optional("name", Into.Name)
      .optional("address", Into.Address)
      .optional("start", Into.Start)
      .optional("size", Into.Size);
}

void readFields(Fields &From, Finding &Into) {
  From.required("kind", Into.Kind)
      .required("title", Into.Title)
      .required("summary", Into.Summary)
      .required("place", Into.Place)
      .optional("program", Into.Program)
      .optional("test", Into.Test)
      .required("events", Into.Events)
      .optional("location", Into.Where)
      .optional("threads", Into.Threads)
      .optional("steps", Into.Steps);
}

bool read(const json::Value &Value, bool &Into, json::Path Where) {
  return json::fromJSON(Value, Into, Where);
}

/// Addresses are strings of hexadecimal digits.
bool read(const json::Value &Value, uint64_t &Into, json::Path Where) {
  std::optional<StringRef> Digits = Value.getAsString();
  return (Digits && Digits->consume_front("0x") &&
          to_integer(*Digits, Into, 16)) ||
         json::fromJSON(Value, Into, Where);
}

/// Drops what would steer a terminal, or is not allowed in XML.
bool read(const json::Value &Value, std::string &Into, json::Path Where) {
  if (!json::fromJSON(Value, Into, Where))
    return false;
  for (size_t I = 0; I < Into.size(); ++I) {
    const StringRef Rest = StringRef(Into).drop_front(I);
    if (Rest.starts_with("\uFFFE") || Rest.starts_with("\uFFFF"))
      Into.replace(I, 3, "\uFFFD");
    else if (isASCII(Into[I]) && !isPrint(Into[I]) && Into[I] != '\t')
      Into[I] = '?';
  }
  return true;
}

template <typename T>
bool read(const json::Value &Value, T &Into, json::Path Where) {
  Fields From(Value, Where);
  readFields(From, Into);
  return From.isValid();
}

template <typename T>
bool read(const json::Value &Value, std::optional<T> &Into, json::Path Where) {
  return read(Value, Into.emplace(), Where);
}

template <typename T>
bool read(const json::Value &Value, std::vector<T> &Into, json::Path Where) {
  const json::Array *Items = Value.getAsArray();
  if (!Items)
    Where.report("expected an array");
  return Items && all_of(*Items, [&](const json::Value &Item) {
           const json::Path Inner = Where.index(Into.size());
           return read(Item, Into.emplace_back(), Inner);
         });
}

template <typename T> Fields &Fields::optional(StringLiteral Key, T &Field) {
  if (const json::Value *Value = IsValid ? Object->get(Key) : nullptr)
    IsValid = read(*Value, Field, Where.field(Key));
  return *this;
}

/// LLVM's parser recurses without a limit.
bool isNestedTooDeeply(StringRef Line) {
  constexpr int Deepest = 64;
  int Depth = 0;
  bool IsInString = false;
  for (size_t I = 0; I < Line.size() && Depth <= Deepest; ++I) {
    if (Line[I] == '\\')
      ++I;
    else if (Line[I] == '"')
      IsInString = !IsInString;
    else if (!IsInString)
      Depth += (Line[I] == '[' || Line[I] == '{') -
               (Line[I] == ']' || Line[I] == '}');
  }
  return Depth > Deepest;
}

Expected<Finding> parseLine(StringRef Line) {
  if (!Line.starts_with("{") || !Line.ends_with("}"))
    return createStringError(
        "expected one whole finding on each line, as json= writes them");
  if (isNestedTooDeeply(Line))
    return createStringError("nested too deeply to be a finding");
  Expected<json::Value> Value = json::parse(Line);
  if (!Value)
    return createStringError("bad JSON " + toString(Value.takeError()));

  json::Path::Root Root("finding");
  uint64_t Version = 0;
  if (!Fields(*Value, Root).required("version", Version).isValid())
    return Root.getError();
  if (Version != FindingsVersion)
    return createStringError("findings of version " + Twine(Version) +
                             ", but this racewindow reads version " +
                             Twine(FindingsVersion));
  Finding Found;
  if (!read(*Value, Found, Root))
    return Root.getError();
  Found.Json = Line;
  return Found;
}

} // namespace

Error parseFindings(MemoryBufferRef File, function_ref<void(Finding)> Take) {
  size_t Number = 0;
  for (StringRef Line : split(File.getBuffer(), '\n')) {
    ++Number;

    // After files are joined, a byte-order mark may start any line.
    Line.consume_front("\uFEFF");
    Line = Line.trim();
    if (Line.empty())
      continue;
    Expected<Finding> Found = parseLine(Line);
    if (!Found)
      return createStringError(File.getBufferIdentifier() + ":" +
                               Twine(Number) + ": " +
                               toString(Found.takeError()));
    Take(std::move(*Found));
  }
  return Error::success();
}

} // namespace racewindow::tool::report

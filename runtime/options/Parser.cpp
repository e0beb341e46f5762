#include "options/Parser.h"

#include "support/File.h"

#include <array>
#include <bit>
#include <limits>

namespace racewindow {
namespace {

using Words = std::string_view;

constexpr std::array<Words, 2> namesOf(RuleKind) { return {"race", "window"}; }
constexpr std::array<Words, 2> namesOf(LockOrderKind) {
  return {"possible", "strict"};
}
constexpr std::array<Words, 3> namesOf(ColorKind) {
  return {"auto", "always", "never"};
}

template <typename T>
concept Choice = std::is_enum_v<T>;

// Each of these stores the value, or says what it expected.

void parseValue(Words Value, bool &Field, Text &Expected) {
  Field = Value == "1" || Value == "true" || Value == "yes";
  if (!Field && Value != "0" && Value != "false" && Value != "no")
    Expected << "0 or 1";
}

void parseValue(Words Value, Options::Path &Field, Text & /*Expected*/) {
  Field = Value.empty() ? nullptr : keepForever(Value).begin();
}

template <std::unsigned_integral T>
void parseValue(Words Value, T &Field, Text &Expected) {
  const int Base = consume(Value, "0x") ? 16 : 10;
  const std::optional<uint64_t> Number = parseNumber(Value, Base);
  if (Number && *Number <= std::numeric_limits<T>::max())
    Field = *Number;
  else
    Expected << "a whole number from 0 to " << std::numeric_limits<T>::max();
}

template <Choice T> void parseValue(Words Value, T &Field, Text &Expected) {
  const auto Names = namesOf(Field);
  if (const auto *Found = std::ranges::find(Names, Value); Found != Names.end())
    Field = static_cast<T>(Found - Names.begin());
  else
    for (const Words Name : Names)
      Expected << (Expected.empty() ? "" : " or ") << Name;
}

template <typename T>
void parseValue(Words Value, std::optional<T> &Field, Text &Expected) {
  parseValue(Value, Field.emplace(), Expected);
}

/// The limits that the types do not carry.
void checkLimits(const Options &Set, Text &Expected) {
  const auto RequirePowerOfTwo = [&](uint64_t Value, uint64_t Least,
                                     uint64_t Most) {
    if (!std::has_single_bit(Value) || Value < Least || Value > Most)
      Expected << "a power of two from " << Least << " to " << Most;
  };
  constexpr uint64_t LargestTable = 1U << 26;
  RequirePowerOfTwo(Set.Block, 1, 1U << 30);
  RequirePowerOfTwo(Set.LogWords.value_or(LargestTable), 16, LargestTable);
  RequirePowerOfTwo(Set.Gates.value_or(LargestTable), 4, LargestTable);
  if (Set.IoSync > 2)
    Expected << "0, 1 or 2";
}

void printValue(Text &Out, Options::Path Value) { Out << (Value ? Value : ""); }
void printValue(Text &Out, std::integral auto Value) { Out << Value; }
void printValue(Text &Out, Choice auto Value) {
  Out << namesOf(Value)[static_cast<size_t>(Value)];
}
template <typename T> void printValue(Text &Out, std::optional<T> Value) {
  if (Value)
    Out << *Value;
}

struct Row {
  Words Key;
  Words Help;
  void (*Parse)(Words Value, Options &Into, Text &Expected);
  void (*Print)(Text &Out, const Options &From);
};

constexpr Row Rows[] = {
#define RW_OPTION(Type, Field, Key, Default, Help)                             \
  {Key, Help,                                                                  \
   [](Words Value, Options &Into, Text &Expected) {                            \
     parseValue(Value, Into.Field, Expected);                                  \
   },                                                                          \
   [](Text &Out, const Options &From) { printValue(Out, From.Field); }},
#include "options/Options.def"
};

struct Parser {
  bool parse(Words Rest);
  bool apply(Words Key, Words Value);
  bool include(Words Name, bool MustExist);

  UnknownKeys Policy;
  Options &Into;
  Text &Error;
  unsigned FilesIncluded = 0;
};

bool Parser::parse(Words Rest) {
  constexpr Words Separators = " ,:\n\t\r";
  while (true) {
    Rest = dropFront(Rest, Rest.find_first_not_of(Separators));
    if (Rest.empty())
      return true;
    const Words Key = takeFront(Rest, Rest.find_first_of("= ,:\n\t\r"));
    Rest.remove_prefix(Key.size());
    if (!consume(Rest, "=")) {
      Error << "expected key=value at '" << Key
            << "'; quote a value that has a blank, comma or colon in it";
      return false;
    }
    Words End = Separators;
    if (const Words First = takeFront(Rest, 1); First == "'" || First == "\"") {
      End = First;
      Rest.remove_prefix(1);
      if (!contains(Rest, End)) {
        Error << "the value of '" << Key << "' has no closing quote";
        return false;
      }
    }
    if (!apply(Key, takeUntil(Rest, End)))
      return false;
  }
}

bool Parser::apply(Words Key, Words Value) {
  if (Key == "include" || Key == "include_if_exists")
    return include(Value, Key == "include");
  const Row *Found = std::ranges::find(Rows, Key, &Row::Key);
  if (Found == std::end(Rows)) {
    if (Policy == UnknownKeys::Reject)
      Error << "unknown option '" << Key << "'; help=1 lists the options";
    return Policy == UnknownKeys::Ignore;
  }
  Text Expected;
  Found->Parse(Value, Into, Expected);
  if (Expected.empty())
    checkLimits(Into, Expected);
  if (!Expected.empty())
    Error << "bad value '" << Value << "' for '" << Key << "': expected "
          << Expected.view();
  return Expected.empty();
}

bool Parser::include(Words Name, bool MustExist) {
  constexpr unsigned MostFiles = 32;
  if (++FilesIncluded > MostFiles) {
    Error << "more than " << MostFiles << " files are included; does '" << Name
          << "' include itself?";
    return false;
  }
  Text Path;
  Text Contents;
  const int Failure = readFile((Path << Name).terminated(), Contents);
  if (Failure && MustExist)
    Error << "cannot include '" << Name << "': " << describeError(Failure);
  return Failure ? !MustExist : parse(Contents.view());
}

} // namespace

bool parseOptions(Words Pairs, UnknownKeys Policy, Options &Into, Text &Error) {
  return Parser{Policy, Into, Error}.parse(Pairs);
}

void listOptions(const Options &Current, Text &Out) {
  for (const Row &Option : Rows) {
    Out << "  " << Option.Key << '=';
    Option.Print(Out, Current);
    Out << "\n      " << Option.Help << '\n';
  }
}

} // namespace racewindow

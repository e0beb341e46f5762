#include "intercept/io/Formats.h"

#include <string_view>

namespace racewindow {
namespace {

/// Arguments past this many go unchecked.
constexpr size_t MaxArguments = 128;
constexpr size_t NoArgument = MaxArguments;

/// Reads the parts that printf's and scanf's conversions have in common.
class FormatReader {
public:
  explicit FormatReader(const char *Format) : At(Format) {}

  /// Moves past the next '%' that starts a conversion.
  bool findConversion() {
    while (*At)
      if (*At++ == '%' && !accept('%'))
        return true;
    return false;
  }

  bool accept(char Letter) {
    const bool IsThere = *At == Letter;
    At += IsThere;
    return IsThere;
  }

  void skipFlags() {
    while (accept('-') || accept('+') || accept(' ') || accept('#') ||
           accept('0') || accept('\'') || accept('I')) {
    }
  }

  size_t number() {
    size_t Value = 0;
    while (*At >= '0' && *At <= '9')
      Value = (10 * Value) + (*At++ - '0');
    return Value;
  }

  /// The N of "N$", or 0.
  size_t position() {
    const char *Start = At;
    if (const size_t Value = number(); Value && accept('$'))
      return Value;
    At = Start;
    return 0;
  }

  /// The index of the argument at \p Position, or of the next one.
  size_t argument(size_t Position) {
    return std::min(Position ? Position - 1 : NextArgument++, NoArgument);
  }

  struct Length {
    size_t IntegerSize = sizeof(int);
    bool IsLongDouble = false;
  };

  Length length() {
    if (accept('h'))
      return {accept('h') ? sizeof(char) : sizeof(short)};
    if (accept('l'))
      return {sizeof(long), accept('l')};
    if (accept('L') || accept('q'))
      return {sizeof(long), true};
    if (accept('j') || accept('z') || accept('Z') || accept('t'))
      return {sizeof(long)};
    return {};
  }

  /// Whether only white space, which always matches, comes before the next
  /// conversion.
  bool isConversionNext() const {
    const char *Next = At;
    while (*Next == ' ' || (*Next >= '\t' && *Next <= '\r'))
      ++Next;
    return Next[0] == '%' && Next[1] != '%';
  }

  char letter() { return *At ? *At++ : '\0'; }

  /// Moves past the rest of a "[...]".
  void skipSet() {
    accept('^');
    accept(']');
    while (*At && !accept(']'))
      ++At;
  }

private:
  const char *At;
  size_t NextArgument = 0;
};

bool isAmong(char Letter, std::string_view Letters) {
  return std::ranges::find(Letters, Letter) != Letters.end();
}

constexpr std::string_view IntegerLetters = "diuxXobB";
constexpr std::string_view RealLetters = "fFeEgGaA";

enum class Passed : uint8_t { AsWord, AsDouble, AsLongDouble };

struct Printed {
  char Letter = 0;
  FormatReader::Length Length;
  size_t Value = NoArgument;
  size_t Precision = SIZE_MAX;
  size_t PrecisionArgument = NoArgument;
};

/// Returns false at a conversion that the program added to printf, since
/// nothing tells what arguments it takes.
template <typename Visitor>
bool forEachPrinted(const char *Format, Visitor Visit) {
  for (FormatReader Reader(Format); Reader.findConversion();) {
    Printed Next;
    const size_t Position = Reader.position();
    Reader.skipFlags();
    if (Reader.accept('*'))
      Reader.argument(Reader.position());
    Reader.number();
    if (Reader.accept('.')) {
      if (Reader.accept('*'))
        Next.PrecisionArgument = Reader.argument(Reader.position());
      Next.Precision = Reader.number();
    }
    Next.Length = Reader.length();
    Next.Letter = Reader.letter();
    if (Next.Letter == 'm' || Next.Letter == '%')
      continue;
    if (!isAmong(Next.Letter, "sScCpn") &&
        !isAmong(Next.Letter, IntegerLetters) &&
        !isAmong(Next.Letter, RealLetters))
      return false;
    Next.Value = Reader.argument(Position);
    Visit(Next);
  }
  return true;
}

void claimText(const Claims &By, Word Text, bool IsWide, size_t Limit) {
  // A wide string's precision counts the bytes that come out.
  if (!IsWide)
    By.readString(pointerTo<char>(Text), Limit);
  else if (Limit == SIZE_MAX)
    By.readString(pointerTo<wchar_t>(Text));
}

/// The argument at \p Index, of a list that holds only pointers.
void *pointerAt(va_list List, size_t Index) {
  va_list Copy;
  va_copy(Copy, List);
  void *Pointer = nullptr;
  for (size_t I = 0; I <= Index; ++I)
    Pointer = va_arg(Copy, void *);
  va_end(Copy);
  return Pointer;
}

size_t scannedSize(char Letter, FormatReader::Length Length, size_t Width,
                   const void *Target) {
  const bool IsLong =
      Length.IntegerSize == sizeof(long) || Letter == 'S' || Letter == 'C';
  if (isAmong(Letter, RealLetters) && Length.IsLongDouble)
    return 10;
  if (isAmong(Letter, RealLetters))
    return IsLong ? sizeof(double) : sizeof(float);
  if (isAmong(Letter, "cC"))
    return std::max<size_t>(Width, 1) * (IsLong ? sizeof(wchar_t) : 1);
  if (isAmong(Letter, "sS[") && IsLong)
    return (stringLength(static_cast<const wchar_t *>(Target)) + 1) *
           sizeof(wchar_t);
  if (isAmong(Letter, "s["))
    return stringLength(static_cast<const char *>(Target)) + 1;
  return Letter == 'p' ? sizeof(void *) : Length.IntegerSize;
}

} // namespace

void claimPrinted(const Claims &By, const char *Format, va_list List) {
  By.readString(Format);
  std::array<Passed, MaxArguments + 1> Types{};
  size_t Needed = 0;
  const bool IsUnderstood = forEachPrinted(Format, [&](const Printed &Next) {
    if (isAmong(Next.Letter, "sSn"))
      for (const size_t Index : {Next.Value, Next.PrecisionArgument})
        Needed = std::max(Needed, Index == NoArgument ? 0 : Index + 1);
    else if (isAmong(Next.Letter, RealLetters))
      Types[Next.Value] =
          Next.Length.IsLongDouble ? Passed::AsLongDouble : Passed::AsDouble;
  });
  if (!IsUnderstood || !Needed)
    return;

  std::array<Word, MaxArguments> Values;
  for (size_t I = 0; I < Needed; ++I) {
    if (Types[I] == Passed::AsLongDouble)
      va_arg(List, long double); // NOLINT(bugprone-branch-clone): by type.
    else if (Types[I] == Passed::AsDouble)
      va_arg(List, double);
    else
      Values[I] = va_arg(List, Word);
  }

  forEachPrinted(Format, [&](const Printed &Next) {
    if (Next.Value == NoArgument || !isAmong(Next.Letter, "sSn"))
      return;
    if (Next.Letter == 'n')
      return By.write(pointerTo<void>(Values[Next.Value]),
                      Next.Length.IntegerSize);
    size_t Limit = Next.Precision;
    if (Next.PrecisionArgument != NoArgument) {
      const int Given = static_cast<int>(Values[Next.PrecisionArgument]);
      Limit = Given < 0 ? SIZE_MAX : Given;
    }
    claimText(By, Values[Next.Value],
              Next.Letter == 'S' || Next.Length.IntegerSize == sizeof(long),
              Limit);
  });
}

void claimScanned(const Claims &By, const char *Format, va_list List,
                  int Assigned) {
  By.readString(Format);
  // Past the last assignment, only a %n that nothing can fail before has run.
  for (FormatReader Reader(Format);
       (Assigned > 0 || Reader.isConversionNext()) &&
       Reader.findConversion();) {
    const size_t Position = Reader.position();
    Reader.skipFlags();
    const bool IsDiscarded = Reader.accept('*');
    const size_t Width = Reader.number();
    const bool Allocates = Reader.accept('m');
    const FormatReader::Length Length = Reader.length();
    const char Letter = Reader.letter();
    if (!Assigned && Letter != 'n')
      return;
    if (Letter == '[')
      Reader.skipSet();
    if (IsDiscarded)
      continue;
    const size_t Index = Reader.argument(Position);
    if (Index == NoArgument)
      return;
    const void *Target = pointerAt(List, Index);
    By.write(Target, Allocates ? sizeof(void *)
                               : scannedSize(Letter, Length, Width, Target));
    Assigned -= Letter != 'n';
  }
}

} // namespace racewindow

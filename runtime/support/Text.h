// Building and slicing text without libc. std::string_view::substr is not
// available to the runtime, because it throws through libstdc++.
#ifndef RACEWINDOW_SUPPORT_TEXT_H
#define RACEWINDOW_SUPPORT_TEXT_H

#include "support/Vector.h"

#include <charconv>
#include <concepts>
#include <optional>
#include <string_view>

namespace racewindow {

/// Prints as 0x and hexadecimal digits.
struct Hex {
  uint64_t Value;
};

class Text {
public:
  constexpr Text() = default;

  Text &operator<<(std::string_view More) {
    Bytes.append(More);
    return *this;
  }
  Text &operator<<(char Byte) {
    Bytes.push(Byte);
    return *this;
  }
  template <std::integral T> Text &operator<<(T Number) {
    return appendDigits(Number, 10);
  }
  Text &operator<<(Hex Number) {
    return (*this << "0x").appendDigits(Number.Value, 16);
  }

  std::string_view view() const { return {Bytes.data(), Bytes.size()}; }
  size_t size() const { return Bytes.size(); }
  bool empty() const { return Bytes.empty(); }
  void truncate(size_t Size) { Bytes.truncate(Size); }
  void clear() { Bytes.clear(); }

  /// The text followed by a NUL, valid until the next change.
  const char *terminated() {
    Bytes.push('\0');
    Bytes.pop();
    return Bytes.data();
  }

private:
  template <typename T> Text &appendDigits(T Number, int Base) {
    char Digits[24];
    const char *End =
        std::to_chars(Digits, std::end(Digits), +Number, Base).ptr;
    return *this << std::string_view(Digits, End - Digits);
  }

  Vector<char> Bytes;
};

/// A NUL-terminated copy that lasts as long as the process.
inline std::string_view keepForever(std::string_view Original) {
  auto *Copy = static_cast<char *>(allocate(Original.size() + 1));
  *std::copy(Original.begin(), Original.end(), Copy) = '\0';
  return {Copy, Original.size()};
}

constexpr std::string_view takeFront(std::string_view Whole, size_t Count) {
  return {Whole.begin(), std::min(Count, Whole.size())};
}

constexpr std::string_view dropFront(std::string_view Whole, size_t Count) {
  Whole.remove_prefix(std::min(Count, Whole.size()));
  return Whole;
}

constexpr bool contains(std::string_view Whole, std::string_view Part) {
  return Whole.find(Part) != std::string_view::npos;
}

/// Removes \p Prefix if \p Rest starts with it.
constexpr bool consume(std::string_view &Rest, std::string_view Prefix) {
  const bool Matches = takeFront(Rest, Prefix.size()) == Prefix;
  if (Matches)
    Rest.remove_prefix(Prefix.size());
  return Matches;
}

/// Returns what precedes the first of the \p Separators, or all of \p Rest, and
/// removes both it and the separator.
constexpr std::string_view takeUntil(std::string_view &Rest,
                                     std::string_view Separators) {
  const std::string_view Head = takeFront(Rest, Rest.find_first_of(Separators));
  Rest = dropFront(Rest, Head.size() + 1);
  return Head;
}

constexpr std::string_view trim(std::string_view Whole) {
  constexpr std::string_view Blanks = " \t\r\n";
  Whole = dropFront(Whole, Whole.find_first_not_of(Blanks));
  return takeFront(Whole, Whole.find_last_not_of(Blanks) + 1);
}

constexpr std::string_view baseName(std::string_view Path) {
  return dropFront(Path, Path.rfind('/') + 1);
}

/// Empty unless all of \p Digits is a number that fits.
inline std::optional<uint64_t> parseNumber(std::string_view Digits,
                                           int Base = 10) {
  uint64_t Number = 0;
  const auto Result =
      std::from_chars(Digits.begin(), Digits.end(), Number, Base);
  if (Result.ec != std::errc() || Result.ptr != Digits.end())
    return std::nullopt;
  return Number;
}

} // namespace racewindow

#endif

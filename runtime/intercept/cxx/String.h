// libstdc++'s std::string, for the models of functions that take one.
#ifndef RACEWINDOW_INTERCEPT_CXX_STRING_H
#define RACEWINDOW_INTERCEPT_CXX_STRING_H

#include "intercept/Call.h"

namespace racewindow {

/// A capacity or a short string's characters follow.
struct String {
  const char *Data;
  size_t Length;

  size_t capacity() const {
    constexpr size_t ShortCapacity = 15;
    const auto *Following = reinterpret_cast<const size_t *>(this + 1);
    return addressOf(Data) == addressOf(Following) ? ShortCapacity : *Following;
  }
};

/// Runs \p Model, which changes the string at \p Index. The library writes
/// single characters itself and leaves the rest to functions that are seen.
template <size_t Index, auto Model> void changesString(Call &C) {
  const String *Text = C.argument<String *>(Index);
  const String Before = *Text;
  C.write(&Text->Length);
  C.apply(Model);
  if (Text->Data != Before.Data) {
    C.write(&Text->Data);
  } else if (Text->Length != Before.Length) {
    const size_t First = std::min(Text->Length, Before.Length);
    C.write(Text->Data + First, Text->Length + 1 - First);
  }
}

} // namespace racewindow

#endif

// Small models that name an argument by its position, to combine with `all`.
#ifndef RACEWINDOW_INTERCEPT_EFFECTS_H
#define RACEWINDOW_INTERCEPT_EFFECTS_H

#include "intercept/Call.h"

namespace racewindow {

template <size_t Index> void readsString(Call &C) {
  C.readString(C.argument<const char *>(Index));
}

template <size_t Index, typename T> void reads(Call &C) {
  C.read(C.argument<const T *>(Index));
}

template <size_t Index, typename T> void writes(Call &C) {
  C.write(C.argument<T *>(Index));
}

/// Writes the object unless the result is negative.
template <size_t Index, typename T> void fills(Call &C) {
  if (C.run<int>() >= 0)
    writes<Index, T>(C);
}

/// Writes as many bytes as the result says.
template <size_t Index> void fillsCount(Call &C) {
  if (const auto Count = C.run<ptrdiff_t>(); Count > 0)
    C.write(C.argument<void *>(Index), Count);
}

/// Writes what the result points to: the caller's buffer or a static one.
template <typename T> void returns(Call &C) { C.write(C.run<T *>()); }

inline void returnsString(Call &C) { C.writeString(C.run<char *>()); }

} // namespace racewindow

#endif

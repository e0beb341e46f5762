// stdio streams. The lock that each call takes orders nothing here: a program
// cannot tell which of two calls came first, and the edge would hide every race
// between threads that print.
#ifndef RACEWINDOW_INTERCEPT_IO_STREAMS_H
#define RACEWINDOW_INTERCEPT_IO_STREAMS_H

#include "intercept/Call.h"

#include <cstdio>

namespace racewindow {

/// -1 for a memory stream, whose field libc leaves as malloc found it.
inline int numberOf(const FILE *Stream) {
  constexpr int IsFileBuffer = 0x2000;
  return Stream->_flags & IsFileBuffer ? Stream->_fileno : -1;
}

/// Runs a call that puts up to \p Size bytes, which the caller has claimed.
void putInto(Call &C, FILE *Stream, size_t Size = SIZE_MAX);

/// Runs a call that takes up to \p Size bytes.
void takeFrom(Call &C, FILE *Stream, size_t Size = SIZE_MAX);

} // namespace racewindow

#endif

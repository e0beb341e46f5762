#include "intercept/Call.h"

namespace racewindow {

RW_THREAD_LOCAL Pc OnBehalfOf;

RW_DECLARE_REAL(size_t, strnlen, const char *, size_t);
RW_DECLARE_REAL(size_t, wcsnlen, const wchar_t *, size_t);

size_t stringLength(const char *Text, size_t Limit) {
  return RW_REAL(strnlen)(Text, Limit);
}

size_t stringLength(const wchar_t *Text, size_t Limit) {
  return RW_REAL(wcsnlen)(Text, Limit);
}

} // namespace racewindow

#ifndef RACEWINDOW_SUPPORT_FILE_H
#define RACEWINDOW_SUPPORT_FILE_H

#include "support/Text.h"

namespace racewindow {

constexpr size_t MaxFileSize = size_t{64} << 20;

/// Appends the file's contents, less a byte-order mark, with raw system calls.
/// Returns 0 or an error number, which is EFBIG past MaxFileSize.
int readFile(const char *Path, Text &Contents);

/// The words for an error number.
std::string_view describeError(int Number);

} // namespace racewindow

#endif

#ifndef RACEWINDOW_REPORT_BINARIES_H
#define RACEWINDOW_REPORT_BINARIES_H

#include "support/Base.h"

#include <string_view>

namespace racewindow {

/// The executable or a shared library. Records last as long as the process.
struct Binary {
  std::string_view Path;

  /// What the loader calls it: empty for the executable, and perhaps relative.
  std::string_view LoaderName;
  Address Start;
  Address End;

  /// Run-time addresses less link-time ones.
  Address Bias;
};

// These run inside exclusively(). They take no lock of the loader's, which a
// blocked thread might hold.

/// The module that is at \p At now, or null.
const Binary *loadedBinaryAt(Address At);

/// Failing that, the last one known to have been there.
const Binary *binaryAt(Address At);

std::string_view executablePath();

} // namespace racewindow

#endif

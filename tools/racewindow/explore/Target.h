#ifndef RACEWINDOW_TOOLS_EXPLORE_TARGET_H
#define RACEWINDOW_TOOLS_EXPLORE_TARGET_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace racewindow::tool {

/// The program under test.
struct Target {
  /// The first word is the path of an executable file.
  std::vector<std::string> Words;

  /// A hash of that file.
  uint64_t Fingerprint = 0;
  bool UsesGoogleTest = false;

  /// The one GoogleTest test to run, if any.
  std::string Test;

  static llvm::Expected<Target> find(llvm::ArrayRef<const char *> Program);

  const std::string &path() const { return Words.front(); }
  std::vector<std::string> commandLine() const;

  /// The enabled tests that the arguments select.
  llvm::Expected<std::vector<std::string>> listTests() const;
};

} // namespace racewindow::tool

#endif

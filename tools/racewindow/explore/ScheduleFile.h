// The text file that `explore` writes and `replay` reads. docs/exploring.md
// describes it.
#ifndef RACEWINDOW_TOOLS_EXPLORE_SCHEDULEFILE_H
#define RACEWINDOW_TOOLS_EXPLORE_SCHEDULEFILE_H

#include "explore/Failure.h"

namespace racewindow::tool {

struct ScheduleFile {
  uint64_t Fingerprint = 0;
  std::string Test;
  Failure Found;

  std::string print() const;

  /// Errors start with a line number where there is one.
  static llvm::Expected<ScheduleFile> parse(llvm::StringRef Text);
};

} // namespace racewindow::tool

#endif

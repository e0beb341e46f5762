#include "Fuzzer.h"
#include "report/SuppressionList.h"

using namespace racewindow;

int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  const std::string_view Input = textOf(Data, Size);
  Vector<Suppression> List;
  Text Error;
  const bool IsValid = parseSuppressions(Input, List, Error);
  require(IsValid == Error.empty());
  for (const Suppression &Entry : List) {
    require(!Entry.Pattern.empty());

    // A pattern is part of the input, so only an anchor can keep it from
    // matching.
    require(matchesPattern(Entry.Pattern, Input) ||
            Entry.Pattern.starts_with('^') || Entry.Pattern.ends_with('$'));
  }
  return 0;
}

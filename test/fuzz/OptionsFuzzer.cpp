#include "Fuzzer.h"
#include "options/Parser.h"

#include <bit>

using namespace racewindow;

int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  // An include must not reach outside the fuzzer's folder.
  const std::string_view Input = textOf(Data, Size);
  if (contains(Input, "/"))
    return -1;

  for (const UnknownKeys Policy : {UnknownKeys::Ignore, UnknownKeys::Reject}) {
    Options Set;
    Text Error;
    const bool IsValid = parseOptions(Input, Policy, Set, Error);
    require(IsValid == Error.empty());
    require(!IsValid || (std::has_single_bit(Set.Block) && Set.IoSync <= 2));
  }
  return 0;
}

// Whatever bytes a name has, LLVM's parser accepts the line, and valid text
// comes back unchanged.
#include "Fuzzer.h"
#include "report/JsonWriter.h"

#include "llvm/Support/JSON.h"

using namespace racewindow;

int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  const std::string_view Input = textOf(Data, Size);
  Text Line;
  JsonWriter(Line).value(Input);
  require(!contains(Line.view(), "\n"));
  llvm::Expected<llvm::json::Value> Value = llvm::json::parse(Line.view());
  require(static_cast<bool>(Value));
  require(!llvm::json::isUTF8(Input) ||
          Value->getAsString() == llvm::StringRef(Input));
  return 0;
}

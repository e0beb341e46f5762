// Whatever the parser accepts, every format can write.
#include "Fuzzer.h"
#include "report/Formats.h"

#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace racewindow::tool::report;

int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  Merger Seen;
  consumeError(parseFindings({textOf(Data, Size), "input"}, [&](Finding Found) {
    Seen.add(std::move(Found));
  }));
  require(Merger(Seen).finish(&Seen).countNew() == 0);
  const Merged All = std::move(Seen).finish(nullptr);

  std::string Sarif;
  raw_string_ostream SarifOut(Sarif);
  writeSarif(SarifOut, All, "/src");
  require(!errorToBool(json::parse(Sarif).takeError()));

  std::string Markup;
  raw_string_ostream MarkupOut(Markup);
  writeHtml(MarkupOut, All);
  writeJUnit(MarkupOut, All);
  require(json::isUTF8(Markup) && !StringRef(Markup).contains("<img"));
  writeSummary(nulls(), All);
  return 0;
}

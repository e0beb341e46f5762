#include "Findings.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace racewindow::tool::report {
namespace {

std::string describe(const Frame &Place, StringRef File, StringRef Module) {
  if (Place.Line)
    return (File + ":" + Twine(Place.Line)).str();
  return ("(" + Module + "+0x" + utohexstr(Place.Offset, true) + ")").str();
}

} // namespace

std::string Frame::place() const { return describe(*this, File, Module); }

std::string Frame::shortPlace() const {
  return describe(*this, sys::path::filename(File),
                  sys::path::filename(Module));
}

StringRef Deed::code() const {
  const uint64_t Index = Place.Line - Source.FirstLine;
  return Index < Source.Lines.size() ? StringRef(Source.Lines[Index]).trim()
                                     : "";
}

std::vector<const Trace *> Finding::background() const {
  std::vector<const Trace *> Parts{&Where};
  append_range(Parts, make_pointer_range(Threads));
  erase_if(Parts, [](const Trace *Part) { return Part->Text.empty(); });
  return Parts;
}

std::string threadName(std::optional<ThreadNumber> Thread) {
  if (!Thread)
    return "unknown thread";
  return *Thread ? "thread " + utostr(*Thread) : "main thread";
}

} // namespace racewindow::tool::report

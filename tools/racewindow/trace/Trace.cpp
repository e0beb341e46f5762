// racewindow trace: the plain window rule, offline.
#include "Command.h"
#include "options/Options.h"
#include "trace/Reader.h"
#include "trace/Sort.h"
#include "window/BlockWindow.h"
#include "window/TraceFormat.h"

#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace racewindow::tool {
namespace {

Outcome printConflicts(ArrayRef<Run> Runs, uint64_t Window) {
  Outcome Result = Outcome::Clean;
  raw_ostream &Out = outs();
  Out.SetBufferSize(1 << 16);
  BlockWindow Recent;
  uint64_t Block = 0;
  visitInOrder(Runs, [&](Run Piece) {
    for (const Record &Each : Piece) {
      if (std::exchange(Block, Each.Block) != Each.Block ||
          Recent.hasExpired(Each.Time, Window))
        Recent.clear();
      Recent.add({Each.Thread, Each.Time, Each.IsWrite != 0}, Window,
                 [&](uint64_t Earlier) {
                   printConflict(Out, Earlier, Each.Thread);
                   Out << '\n';
                   Result = Outcome::Finding;
                 });
    }
  });
  return Result;
}

} // namespace

Expected<Outcome> runTrace(const Invocation &Call) {
  cl::opt<std::string> Path(cl::Positional, cl::Required, cl::cat(options()),
                            cl::desc("FILE (- for standard input)"));
  // As text, since LLVM's own parser takes 010 for eight.
  cl::opt<std::string> Ticks(
      "window", cl::init(std::to_string(Options().Window)), cl::value_desc("N"),
      cl::cat(options()),
      cl::desc(
          "Accesses at most this many ticks apart can conflict (default 5)"));
  if (Error Bad = Call.parseOptions())
    return Bad;
  uint64_t Window = 0;
  if (StringRef(Ticks).getAsInteger(10, Window))
    return failure("--window: '" + Ticks +
                   "' is not a whole number of ticks, 0 or more");

  const StringRef Name = Path == "-" ? StringRef("<stdin>") : StringRef(Path);
  const auto File = MemoryBuffer::getFileOrSTDIN(
      Path, false, /*RequiresNullTerminator=*/false);
  if (!File)
    return createFileError(Name, File.getError());
  StringRef Text = (*File)->getBuffer();
  std::string Converted;
  if (const ArrayRef Bytes(Text.data(), Text.size());
      hasUTF16ByteOrderMark(Bytes) &&
      convertUTF16ToUTF8String(Bytes, Converted))
    Text = Converted;

  const RecordBuffer Room(maxRecords(Text.size()));
  Expected<ReadTrace> Trace = readTrace(Name, Text, Room.data());
  if (!Trace)
    return Trace.takeError();
  if (Trace->Runs.empty())
    errs() << "racewindow: warning: " << Name << " has no records\n";
  if (Trace->HasMergedAccesses)
    errs() << "racewindow: warning: " << Name << MergedWarning;
  return printConflicts(Trace->Runs, Window);
}

} // namespace racewindow::tool

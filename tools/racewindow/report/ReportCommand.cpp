// racewindow report: merges json= files and writes them in another form.
#include "Command.h"
#include "Formats.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace racewindow::tool {
namespace {

using namespace report;

enum class Format : uint8_t { Text, Sarif, JUnit, Html, Json };

Format formatByExtension(StringRef Path) {
  if (Path.ends_with(".sarif.json"))
    return Format::Sarif;
  return StringSwitch<Format>(sys::path::extension(Path).lower())
      .Case(".sarif", Format::Sarif)
      .Case(".xml", Format::JUnit)
      .Case(".html", Format::Html)
      .Case(".json", Format::Json)
      .Case(".jsonl", Format::Json)
      .Default(Format::Text);
}

/// A folder stands for the findings files in it, other than \p Excluded.
Expected<std::vector<std::string>> listInputs(ArrayRef<std::string> Paths,
                                              ArrayRef<StringRef> Excluded) {
  std::vector<std::string> Files;
  for (const std::string &Path : Paths) {
    if (!sys::fs::is_directory(Path)) {
      Files.push_back(Path);
      continue;
    }
    std::set<std::string> Inside;
    std::error_code Code;
    for (sys::fs::recursive_directory_iterator Entry(Path, Code, false), End;
         Entry != End && !Code; Entry.increment(Code))
      if (formatByExtension(Entry->path()) == Format::Json &&
          none_of(Excluded, [&](StringRef Other) {
            return sys::fs::equivalent(Entry->path(), Other);
          }))
        Inside.insert(Entry->path());
    if (Code)
      return createFileError(Path, Code);

    // A run that was never checked must not pass for a clean one.
    if (Inside.empty())
      return failure("no .json or .jsonl file in '" + Path +
                     "'; even a clean run with json=FILE creates one");
    append_range(Files, Inside);
  }
  return Files;
}

Error readInto(Merger &All, ArrayRef<std::string> Paths) {
  for (const std::string &Path : Paths) {
    const auto File = MemoryBuffer::getFileOrSTDIN(Path);
    if (!File)
      return createFileError(Path, File.getError());
    if (Error Bad = parseFindings(
            **File, [&](Finding Found) { All.add(std::move(Found)); }))
      return Bad;
  }
  return Error::success();
}

void write(raw_ostream &Out, Format Form, const Merged &All,
           StringRef SourceRoot) {
  Out.enable_colors(Out.has_colors() &&
                    sys::Process::GetEnv("NO_COLOR").value_or("").empty());
  switch (Form) {
  case Format::Text:
    return writeSummary(Out, All);
  case Format::Sarif:
    return writeSarif(Out, All, SourceRoot);
  case Format::JUnit:
    return writeJUnit(Out, All);
  case Format::Html:
    return writeHtml(Out, All);
  case Format::Json:
    for (const Issue &Each : All.Issues)
      Out << Each.Example.Json << '\n';
  }
}

} // namespace

Expected<Outcome> runReport(const Invocation &Call) {
  const cl::cat Category(options());
  cl::list<std::string> Inputs(cl::Positional, cl::OneOrMore, Category,
                               cl::desc("FILE or FOLDER..."));
  cl::opt<Format> Chosen(
      "format", Category, cl::init(Format::Text),
      cl::desc("What to write (default: by the extension of --out, or text)"),
      cl::values(
          clEnumValN(Format::Text, "text", "A summary for the terminal"),
          clEnumValN(Format::Sarif, "sarif", "SARIF 2.1.0"),
          clEnumValN(Format::JUnit, "junit", "JUnit XML"),
          clEnumValN(Format::Html, "html", "One self-contained page"),
          clEnumValN(Format::Json, "json", "Each finding once: a baseline")));
  cl::opt<std::string> Output(
      "out", Category, cl::init("-"), cl::value_desc("FILE"),
      cl::desc("Write to this file, and print the summary"));
  cl::opt<std::string> BaselinePath(
      "baseline", Category, cl::value_desc("FILE"),
      cl::desc("Fail only on findings that are not in this file"));
  cl::opt<std::string> SourceRoot(
      "source-root", Category, cl::init("."), cl::value_desc("FOLDER"),
      cl::desc("SARIF paths are relative to this (default: here)"));
  if (Error Bad = Call.parseOptions())
    return Bad;
  const Format Form =
      Chosen.getNumOccurrences() ? Chosen : formatByExtension(Output);

  auto Files = listInputs(Inputs, {Output, BaselinePath});
  if (!Files)
    return Files.takeError();
  const auto IsOutput = [&](StringRef Path) {
    return sys::fs::equivalent(Path, Output);
  };
  if (Form != Format::Json &&
      (any_of(*Files, IsOutput) || IsOutput(BaselinePath)))
    return failure("--out would overwrite the input '" + Output + "'");

  Merger Current;
  Merger Baseline;
  const bool HasBaseline = BaselinePath.getNumOccurrences();
  if (Error Bad = readInto(Current, *Files))
    return Bad;
  if (HasBaseline)
    if (Error Bad = readInto(Baseline, {BaselinePath}))
      return Bad;
  const Merged All =
      std::move(Current).finish(HasBaseline ? &Baseline : nullptr);

  SmallString<256> Root(SourceRoot);
  if (const std::error_code Code = sys::fs::make_absolute(Root))
    return createFileError(SourceRoot, Code);
  sys::path::remove_dots(Root, true);
  if (Error Bad = writeFile(
          Output, [&](raw_ostream &Out) { write(Out, Form, All, Root); }))
    return Bad;
  if (Output != "-")
    write(outs(), Format::Text, All, Root);
  return All.countNew() ? Outcome::Finding : Outcome::Clean;
}

} // namespace racewindow::tool

#include "report/Format.h"

#include "options/Options.h"
#include "report/GoogleTest.h"
#include "report/Source.h"
#include "report/Wording.h"
#include "support/Syscall.h"

namespace racewindow {
namespace {

/// Select Graphic Rendition codes.
namespace style {
constexpr std::string_view Plain;
constexpr std::string_view Alarm = "1;31";
constexpr std::string_view Heading = "1;34";
constexpr std::string_view Background = "1";
constexpr std::string_view Faint = "2";
constexpr std::string_view Marker = "1;32";
} // namespace style

using Frames = std::span<const Frame *const>;

class Printer {
public:
  Printer(Text &Out, bool UseColor) : Out(Out), UseColor(UseColor) {}

  void print(const Finding &Found);
  void printStack(const ResolvedStack &Stack, bool WithSource);

private:
  void endLine(std::string_view Style);
  void endHeading(std::string_view Style, StackId Stack, bool WithSource);
  void printFrame(size_t Index, const Frame &Place);
  void printSource(const Frame &Place);

  Text &Out;
  bool UseColor;
  Text Line;
};

void Printer::endLine(std::string_view Style) {
  const bool IsStyled = UseColor && !Style.empty();
  if (IsStyled)
    Out << "\033[" << Style << 'm';
  appendPrintable(Out, Line.view());
  Out << (IsStyled ? "\033[0m\n" : "\n");
  Line.clear();
}

void Printer::printFrame(size_t Index, const Frame &Place) {
  Line << "    #" << Index << ' '
       << (Place.Function.empty() ? "??" : Place.Function) << ' ';
  describePlace(Line, Place);
  if (Place.Line && Place.Column)
    Line << ':' << Place.Column;
  endLine(Place.IsLibrary ? style::Faint : style::Plain);
}

void Printer::printSource(const Frame &Place) {
  const Excerpt Source = readSource(Place, 0);
  if (Source.Lines.empty())
    return;
  const std::string_view Code = trim(Source.Lines[0]);
  constexpr std::string_view Margin = "         | ";
  Line << Margin << Code;
  endLine(style::Plain);

  const size_t Column =
      Place.Column - size_t{1} - (Code.data() - Source.Lines[0].data());
  if (Column >= Code.size())
    return;
  Line << Margin;
  for (const char Byte : takeFront(Code, Column))
    if ((Byte & 0xc0) != 0x80)
      Line << (Byte == '\t' ? '\t' : ' ');
  Line << '^';
  endLine(style::Marker);
}

size_t countLibraryFrames(Frames From) {
  return std::ranges::find(From, false, &Frame::IsLibrary) - From.begin();
}

void Printer::printStack(const ResolvedStack &Stack, bool WithSource) {
  const Frame &User = Stack.userFrame();
  const bool MayFold = options().FoldFrames && !User.IsLibrary;
  bool OwesSource = WithSource;
  size_t Index = 0;
  for (size_t Shown = 0; Index < Stack.Frames.size() && Shown < MostFramesShown;
       ++Shown) {
    // The innermost frame is the access itself, so it is never folded.
    const size_t Run =
        MayFold && Index
            ? countLibraryFrames(Frames(Stack.Frames).subspan(Index))
            : 0;
    if (Run > 1) {
      Line << "    #" << Index << '-' << Index + Run - 1 << " (" << Run
           << " library frames)";
      endLine(style::Faint);
      Index += Run;
      continue;
    }
    printFrame(Index, *Stack.Frames[Index]);
    if (Stack.Frames[Index++] == &User && std::exchange(OwesSource, false))
      printSource(User);
  }

  if (Index < Stack.Frames.size())
    Line << "    (" << Stack.Frames.size() - Index << " more frames)";
  else if (!Stack.IsComplete)
    Line << "    (the callers are no longer known)";
  if (!Line.empty())
    endLine(style::Faint);
}

void Printer::endHeading(std::string_view Style, StackId Stack,
                         bool WithSource) {
  const ResolvedStack Resolved = resolveStack(Stack);
  Line << (Resolved.Frames.empty() ? "" : ":");
  endLine(Style);
  printStack(Resolved, WithSource);
  Out << '\n';
}

void Printer::print(const Finding &Found) {
  Out << "==================\n";
  describeFinding(Line << "RaceWindow: ", Found);
  Line << " (pid " << rawSyscall(SYS_getpid) << ')';
  endLine(style::Alarm);
  if (Text Test; describeRunningTest(Test)) {
    Line << "  During test " << Test.view();
    endLine(style::Plain);
  }
  Out << '\n';

  for (const Event &What : Found.Events) {
    describeEvent(Line << "  ", Found, What);
    endHeading(style::Heading, What.Stack, true);
  }

  Text Where;
  describeLocation(Where, Found);
  if (!Where.empty()) {
    Line << "  " << Where.view();
    endHeading(style::Background, Found.Where.CreatedAt, false);
  }

  for (const ThreadInfo *Thread : threadsOf(Found)) {
    if (Thread->Number == 0)
      continue;
    describeCreation(Line << "  ", *Thread);
    endHeading(style::Background, Thread->CreatedAt, false);
  }

  if (isSymbolizerMissing())
    Out << "  For source lines, install llvm-symbolizer or set "
           "external_symbolizer_path.\n\n";
  describeSummary(Line << "SUMMARY: RaceWindow: ", Found);
  endLine(style::Plain);
}

} // namespace

void formatStack(Text &Out, StackId Stack) {
  Printer(Out, false).printStack(resolveStack(Stack), false);
}

void formatText(Text &Out, const Finding &Found, bool UseColor) {
  Printer(Out, UseColor).print(Found);
}

} // namespace racewindow

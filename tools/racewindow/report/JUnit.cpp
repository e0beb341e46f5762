#include "Formats.h"
#include "Markup.h"

using namespace llvm;

namespace racewindow::tool::report {
namespace {

void writeTrace(raw_ostream &Out, const Trace &Part) {
  Out << Escaped{Part.Text} << '\n';
  for (const auto &[Index, Place] : enumerate(Part.Stack))
    Out << "  #" << Index << ' ' << Escaped{Place.name()} << ' '
        << Escaped{Place.place()} << '\n';
}

void writeFailure(raw_ostream &Out, const Issue &Each) {
  const Finding &Found = Each.Example;
  Out << "<failure type=\"" << Escaped{Found.Kind} << "\" message=\""
      << Escaped{Found.Summary} << "\">" << Escaped{Found.Title} << ", seen "
      << Escaped{Each.sightings()} << '\n';
  for (const Event &What : Found.Events)
    writeTrace(Out, What);
  for (const Trace *Part : Found.background())
    writeTrace(Out, *Part);
  Out << "</failure>";
}

/// CI servers follow a test by its name, so the name has no line number.
void writeCase(raw_ostream &Out, const Issue &Each, size_t Repeat) {
  const Finding &Found = Each.Example;
  Out << "    <testcase classname=\"RaceWindow\" name=\"" << Escaped{Found.Kind}
      << " in " << Escaped{Found.Place.name()} << " [" << Each.Fingerprint;
  if (Repeat)
    Out << '-' << Repeat;
  Out << "]\"";
  if (Found.Place.Line)
    Out << " file=\"" << Escaped{Found.Place.File} << "\" line=\""
        << Found.Place.Line << '"';
  Out << '>';
  if (Each.IsKnown)
    Out << "<skipped message=\"in the baseline\"/>";
  else
    writeFailure(Out, Each);
  Out << "</testcase>\n";
}

} // namespace

void writeJUnit(raw_ostream &Out, const Merged &All) {
  Out << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      << "  <testsuite name=\"RaceWindow\" tests=\""
      << std::max<size_t>(All.Issues.size(), 1) << "\" failures=\""
      << All.countNew() << "\" errors=\"0\" skipped=\""
      << All.Issues.size() - All.countNew() << "\">\n";

  // Some servers take a file without tests for a broken build.
  if (All.Issues.empty())
    Out << "    <testcase classname=\"RaceWindow\" name=\"no findings\"/>\n";
  std::map<StringRef, size_t> Repeats;
  for (const Issue &Each : All.Issues)
    writeCase(Out, Each, Repeats[Each.Fingerprint]++);
  Out << "  </testsuite>\n</testsuites>\n";
}

} // namespace racewindow::tool::report

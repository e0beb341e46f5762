#include "Formats.h"

using namespace llvm;

namespace racewindow::tool::report {
namespace {

void writeNew(raw_ostream &Out, const Issue &Each) {
  const Finding &Found = Each.Example;
  Out.changeColor(raw_ostream::RED, true) << Found.Title;
  Out.resetColor() << '\n';
  for (const Event &What : Found.Events) {
    Out << "  " << What.Text << "\n    " << What.Place.name() << ' '
        << What.Place.place() << '\n';
    if (!What.code().empty())
      Out << "      | " << What.code() << '\n';
  }
  Out << "  Seen " << Each.sightings() << "; fingerprint " << Each.Fingerprint
      << "\nSUMMARY: RaceWindow: " << Found.Summary << "\n\n";
}

} // namespace

void writeSummary(raw_ostream &Out, const Merged &All) {
  for (const Issue &Each : All.Issues) {
    if (Each.IsKnown)
      Out << "In the baseline: " << Each.Example.Summary << '\n';
    else
      writeNew(Out, Each);
  }
  Out.changeColor(raw_ostream::SAVEDCOLOR, true)
      << "report: " << All.headline();
  Out.resetColor() << '\n';
}

} // namespace racewindow::tool::report

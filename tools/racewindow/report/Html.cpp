#include "Figures.h"
#include "Formats.h"
#include "Markup.h"
#include "Style.h"

using namespace llvm;

namespace racewindow::tool::report {
namespace {

void writeBadge(raw_ostream &Out, const Merged &All, const Issue &Each) {
  if (All.HasBaseline)
    Out << (Each.IsKnown ? " <span class=badge>in the baseline</span>"
                         : " <span class=\"badge new\">new</span>");
}

void writeStack(raw_ostream &Out, StringRef Heading, const Trace &Part,
                bool IsOpen) {
  if (Part.Stack.empty()) {
    Out << "<div>" << Escaped{Heading} << "</div>\n";
    return;
  }
  Out << (IsOpen ? "<details open>" : "<details>") << "<summary>"
      << Escaped{Heading} << "</summary><ol class=stack start=0>\n";
  for (const Frame &Place : Part.Stack)
    Out << (Place.IsLibrary ? "<li class=library>" : "<li>")
        << Escaped{Place.name()} << " <span class=note>"
        << Escaped{Place.place()} << "</span>\n";
  if (Part.IsTruncated)
    Out << "<li class=note>further callers were not recorded\n";
  Out << "</ol></details>\n";
}

void writeEvent(raw_ostream &Out, const Finding &Found, const Event &What) {
  Out << "<div class=\"event " << sideClass(Found, What.Thread) << "\"><h4>"
      << Escaped{What.Text} << "</h4>\n";
  if (!What.Stack.empty()) {
    Out << "<p class=note>" << Escaped{What.Place.name()} << " at "
        << Escaped{What.Place.place()}
        << "</p>\n<div class=wide><table class=source>\n";
    uint64_t Number = What.Source.FirstLine;
    for (const std::string &Line : What.Source.Lines) {
      Out << (Number == What.Place.Line ? "<tr class=here>" : "<tr>") << "<th>"
          << Number << "</th><td>" << Escaped{Line} << "</td></tr>\n";
      ++Number;
    }
    Out << "</table></div>\n";
    constexpr size_t ShortStack = 8;
    writeStack(Out, "Stack", What,
               What.Stack.size() > 1 && What.Stack.size() <= ShortStack);
  }
  Out << "</div>\n";
}

void writeIssue(raw_ostream &Out, const Merged &All, size_t Number,
                const Issue &Each) {
  const Finding &Found = Each.Example;
  Out << "<section id=finding" << Number << "><h2>" << Number << ". "
      << Escaped{Found.Title};
  writeBadge(Out, All, Each);
  Out << "</h2>\n<p class=note>Seen " << Escaped{Each.sightings()}
      << " &middot; fingerprint " << Each.Fingerprint << "</p>\n";
  drawWaits(Out, Found);
  Out << "<div class=sides>\n";
  for (const Event &What : Found.Events)
    writeEvent(Out, Found, What);
  Out << "</div>\n";
  drawBytes(Out, Found);
  drawLanes(Out, Found);
  if (!Found.background().empty())
    Out << "<h3>Origins</h3>\n";
  for (const Trace *Part : Found.background())
    writeStack(Out, Part->Text, *Part, false);
  Out << "</section>\n";
}

void writeIndex(raw_ostream &Out, const Merged &All) {
  Out << "<section class=wide><table class=index>"
         "<tr><th>Finding<th>Place<th>Function<th>Seen\n";
  for (const auto &[Index, Each] : enumerate(All.Issues)) {
    const Finding &Found = Each.Example;
    Out << "<tr><td><a href=\"#finding" << Index + 1 << "\">" << Index + 1
        << ". " << Escaped{Found.Title} << "</a>";
    writeBadge(Out, All, Each);
    Out << "<td><code>" << Escaped{Found.Place.shortPlace()}
        << "</code><td><code>" << Escaped{Found.Place.name()} << "</code><td>"
        << Each.Count << '\n';
  }
  Out << "</table></section>\n";
}

} // namespace

void writeHtml(raw_ostream &Out, const Merged &All) {
  const std::string Title = "RaceWindow: " + All.headline();
  Out << "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
         "<meta name=viewport content=\"width=device-width, "
         "initial-scale=1\">\n"
         "<meta http-equiv=Content-Security-Policy "
         "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n<title>"
      << Title << "</title>\n<style>" << StyleSheet << "</style>\n<h1>" << Title
      << "</h1>\n";
  if (All.Issues.size() > 1)
    writeIndex(Out, All);
  for (const auto &[Index, Each] : enumerate(All.Issues))
    writeIssue(Out, All, Index + 1, Each);
  Out << "</html>\n";
}

} // namespace racewindow::tool::report

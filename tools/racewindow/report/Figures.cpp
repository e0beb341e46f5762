#include "Figures.h"

#include "Markup.h"

#include "llvm/Support/FormatVariadic.h"

#include <bit>
#include <complex>
#include <map>
#include <numbers>
#include <set>

using namespace llvm;

namespace racewindow::tool::report {
namespace {

constexpr unsigned BlockSize = 64;

/// One bit for each byte of the block.
uint64_t bytesCovered(uint64_t Block, uint64_t Start, uint64_t Size) {
  uint64_t Mask = 0;
  for (unsigned I = 0; I < BlockSize; ++I)
    if (Block + I - Start < Size)
      Mask |= uint64_t{1} << I;
  return Mask;
}

void drawByteRow(raw_ostream &Out, StringRef Label, StringRef Class,
                 uint64_t Mask, uint64_t Overlap) {
  Out << "<tr class=\"" << Class << "\"><th>" << Escaped{Label};
  for (unsigned I = 0; I < BlockSize; ++I)
    Out << ((Mask & Overlap) >> I & 1 ? "<td class=both>"
            : Mask >> I & 1           ? "<td class=on>"
                                      : "<td>");
  Out << '\n';
}

using Point = std::complex<double>;

constexpr double NodeRadius = 36;

raw_ostream &operator<<(raw_ostream &Out, Point At) {
  return Out << formatv("{0:f0} {1:f0}", At.real(), At.imag());
}

/// Puts \p Words just past \p At, on the side that \p Outward points to.
void drawLabel(raw_ostream &Out, Point At, Point Outward, StringRef Class,
               StringRef Words) {
  constexpr size_t Longest = 34;
  const StringRef Anchor = std::abs(Outward.real()) < 0.3 ? "middle"
                           : Outward.real() > 0           ? "start"
                                                          : "end";
  size_t Length = std::min(Words.size(), Longest);
  while (Length < Words.size() && (Words[Length] & 0xc0) == 0x80)
    ++Length;
  Out << "<text class=" << Class << " transform=\"translate("
      << At + (14.0 * Outward) << ")\" text-anchor=" << Anchor << '>'
      << Escaped{Words.take_front(Length)}
      << (Length < Words.size() ? "&hellip;" : "") << "</text>\n";
}

/// Bows to its left, so that two threads that wait for each other get two arcs.
void drawArrow(raw_ostream &Out, Point From, Point To, StringRef Words) {
  const auto Unit = [](Point Vector) { return Vector / std::abs(Vector); };
  Point Left(0, 1);
  Point Start = From + std::polar(NodeRadius, 1.0);
  Point End = From + std::polar(NodeRadius + 3, std::numbers::pi - 1.0);
  Point Bend = From + (3.2 * NodeRadius * Left);
  if (From != To) {
    Left = Unit(To - From) * Point(0, -1);
    Bend = ((From + To) / 2.0) + (0.22 * std::abs(To - From) * Left);
    Start = From + (NodeRadius * Unit(Bend - From));
    End = To + ((NodeRadius + 3) * Unit(Bend - To));
  }
  const Point Back = 11.0 * Unit(Bend - End);
  Out << "<path class=arrow d=\"M" << Start << " Q" << Bend << ' ' << End
      << " M" << End + (Back * std::polar(1.0, 0.45)) << " L" << End << " L"
      << End + (Back * std::polar(1.0, -0.45)) << "\"/>\n";
  drawLabel(Out, (Start + End + (2.0 * Bend)) / 4.0, Left, "wants", Words);
}

} // namespace

std::string sideClass(const Finding &Found,
                      std::optional<ThreadNumber> Thread) {
  constexpr size_t Colors = 4;
  const auto First = find_if(
      Found.Events, [&](const Event &What) { return What.Thread == Thread; });
  if (First == Found.Events.end())
    return "bystander";
  return "side" + utostr((First - Found.Events.begin()) % Colors);
}

void drawBytes(raw_ostream &Out, const Finding &Found) {
  const Location &Where = Found.Where;
  const uint64_t Block = Where.Address / BlockSize * BlockSize;
  const auto BytesOf = [&](const Event &What) {
    return What.Touched
               ? bytesCovered(Block, What.Touched->Address, What.Touched->Size)
               : 0;
  };
  uint64_t Touched = 0;
  uint64_t Overlap = 0;
  for (const Event &What : Found.Events) {
    Overlap |= Touched & BytesOf(What);
    Touched |= BytesOf(What);
  }
  if (!Touched || Where.Type == "descriptor")
    return;

  Out << "<h3>The block at 0x" << utohexstr(Block, true)
      << "</h3>\n<div class=wide><table class=bytes><tr class=scale><th>";
  for (unsigned I = 0; I < BlockSize; I += 8)
    Out << "<td colspan=8>" << I;
  if (Where.Size && (Where.Type == "global" || Where.Type == "heap"))
    drawByteRow(Out, Where.Name.empty() ? "heap block" : Where.Name, "object",
                bytesCovered(Block, Where.Start, Where.Size), 0);
  for (const Event &What : Found.Events)
    if (What.Touched)
      drawByteRow(Out, What.Touched->Kind + ", " + threadName(What.Thread),
                  sideClass(Found, What.Thread), BytesOf(What), Overlap);
  Out << "</table></div>\n<p class=note>";
  if (Overlap)
    Out << "<span class=both></span> The accesses overlap in "
        << std::popcount(Overlap) << " of its bytes, from offset "
        << std::countr_zero(Overlap) << ".</p>\n";
  else
    Out << "The accesses share the block but no byte.</p>\n";
}

void drawWaits(raw_ostream &Out, const Finding &Found) {
  std::map<ThreadNumber, const Event *> Waits;
  for (const Event &What : Found.Events)
    if (What.Thread && What.WaitsFor) {
      Waits[*What.Thread] = &What;
      Waits.emplace(*What.WaitsFor, nullptr);
    }
  if (Waits.empty())
    return;

  // Following the arrows makes neighbours of the threads of a cycle.
  const auto Count = static_cast<double>(Waits.size());
  const double Radius = Count == 1 ? 0 : std::max(120.0, 28 * Count);
  std::map<ThreadNumber, Point> Directions;
  for (const auto &[First, Unused] : Waits)
    for (ThreadNumber Next = First; !Directions.contains(Next);) {
      const double Turn = static_cast<double>(Directions.size()) / Count;
      Directions[Next] = std::polar(1.0, std::numbers::pi * (1 + (2 * Turn)));
      if (const Event *What = Waits.at(Next))
        Next = *What->WaitsFor;
    }

  const Point Corner(Radius + 320, (Count > 2 ? Radius : 35) + 75);
  Out << "<h3>Who waits for whom</h3>\n<svg class=waits role=img "
         "aria-label=\"Wait-for graph\" viewBox=\""
      << -Corner << ' ' << 2.0 * Corner
      << "\" width=" << static_cast<long>(2 * Corner.real()) << ">\n";
  for (const auto &[Thread, What] : Waits) {
    const Point Outward = Directions[Thread];
    const Point At = Radius * Outward;
    Out << "<g transform=\"translate(" << At
        << ")\"><circle r=" << static_cast<int>(NodeRadius)
        << " /><text text-anchor=middle>"
        << (Thread ? threadName(Thread) : "main") << "</text></g>\n";
    if (!What)
      continue;
    if (!What->Locks.empty())
      drawLabel(Out, At + (NodeRadius * Outward), Outward, "holds",
                "holds " + join(What->Locks, ", "));
    drawArrow(Out, At, Radius * Directions[*What->WaitsFor],
              What->Object.empty() ? What->Action : "wants " + What->Object);
  }
  Out << "</svg>\n";
}

void drawLanes(raw_ostream &Out, const Finding &Found) {
  constexpr size_t MostSteps = 1000;
  const ArrayRef<Step> Steps = ArrayRef(Found.Steps).take_back(MostSteps);
  const size_t Skipped = Found.Steps.size() - Steps.size();
  if (Steps.empty())
    return;
  std::set<std::optional<ThreadNumber>> Lanes;
  for (const Step &Taken : Steps)
    Lanes.insert(Taken.Thread);

  Out << "<h3>The schedule</h3>\n";
  if (Skipped)
    Out << "<p class=note>The first " << Skipped << " steps are left out.</p>";
  Out << "<div class=wide><table class=lanes><tr><th>Step";
  for (const auto &Thread : Lanes)
    Out << "<th>" << threadName(Thread);
  for (const auto &[Index, Taken] : enumerate(Steps)) {
    const auto DrawDivider = [&](StringRef Class, StringRef Words) {
      Out << "\n<tr class=" << Class << "><td><td colspan=" << Lanes.size()
          << '>' << Words;
    };
    if (Taken.StartsCycle)
      DrawDivider("cycle", "the steps from here on repeat");
    if (Taken.IsPreemption)
      DrawDivider("preemption", "preemption");
    Out << "\n<tr><td>" << Skipped + Index + 1;
    for (const auto &Thread : Lanes) {
      Out << "<td>";
      if (Thread != Taken.Thread)
        continue;
      Out << "<div class=\"step " << sideClass(Found, Thread) << "\"><b>"
          << Escaped{Taken.Action} << ' ' << Escaped{Taken.Object} << "</b>";
      if (Taken.Place.Line)
        Out << " <span class=note>" << Escaped{Taken.Place.shortPlace()}
            << "</span><code>" << Escaped{Taken.code()} << "</code>";
      Out << "</div>";
    }
  }
  Out << "</table></div>\n";
}

} // namespace racewindow::tool::report

#include "schedule/Steps.h"

#include "report/Wording.h"

namespace racewindow {
namespace {

/// A schedule of up to this many steps is shown whole.
constexpr size_t WholeLength = 150;
constexpr size_t LanesWidth = 96;
constexpr size_t NumberWidth = 8;

struct Row {
  size_t Index;
  size_t Lane;
  Text Cell;
};

/// Of a long schedule: the end, and what surrounds the last preemptions and the
/// start of a cycle.
Vector<size_t> chooseSteps(std::span<const LoggedStep> Steps) {
  constexpr size_t Tail = 50;
  constexpr size_t Around = 4;
  Vector<size_t> Chosen;
  const size_t First = Steps.size() > WholeLength ? Steps.size() - Tail : 0;
  for (size_t I = Steps.size(); I > First;)
    Chosen.push(--I);
  for (size_t I = First; I-- && Chosen.size() < WholeLength;)
    if (Steps[I].Is.IsPreemption || Steps[I].Is.StartsCycle)
      for (size_t Near = std::min(I + Around, Chosen.back());
           Near > I - std::min(I, Around);)
        Chosen.push(--Near);
  std::ranges::reverse(Chosen);
  return Chosen;
}

class Table {
public:
  Table(Text &Into, std::span<const LoggedStep> All) : Out(Into), Steps(All) {
    const Vector<size_t> Chosen = chooseSteps(Steps);
    for (const size_t Index : Chosen)
      if (std::ranges::find(Threads, Steps[Index].Is.Thread) == Threads.end())
        Threads.push(Steps[Index].Is.Thread);
    std::ranges::sort(Threads);
    constexpr size_t MostNamedLanes = 8;
    AreLanesNamed = Threads.size() <= MostNamedLanes;
    for (const size_t Index : Chosen)
      addRow(Index);
    LaneWidth = std::clamp<size_t>(LanesWidth / Threads.size(), 1, CellWidth);
  }

  void print() {
    Out << "\nThe steps that led here:\n\n";
    printHeading();
    size_t Expected = 0;
    for (const Row &Each : Rows) {
      if (Each.Index != Expected)
        startLine() << "... " << Each.Index - Expected << " steps not shown\n";
      Expected = Each.Index + 1;
      printMarks(Each.Index);
      printRow(Each);
    }
    if (HasCycle)
      startLine() << "== back to the start of the cycle ==\n";
    Out << '\n';
  }

private:
  void addRow(size_t Index) {
    const LoggedStep &Step = Steps[Index];
    const size_t Lane =
        std::ranges::find(Threads, Step.Is.Thread) - Threads.begin();
    Text &Cell = Rows.push({Index, Lane, {}}).Cell;
    if (!AreLanesNamed)
      Cell << 'T' << Step.Is.Thread << ' ';
    Cell << Step.Is.Action;
    if (Step.Is.Object)
      describeObject(Cell << ' ', Step.Is.Object);
    Cell << Step.Outcome;
    CellWidth = std::max(CellWidth, Cell.size() + 2);
  }

  void padTo(size_t Column) {
    while (Out.size() - LineStart < Column)
      Out << ' ';
  }

  Text &startLine(std::string_view Number = "") {
    LineStart = Out.size();
    padTo(NumberWidth - 2 - std::min(Number.size(), NumberWidth - 2));
    return Out << Number << "  ";
  }

  size_t sourceColumn() const {
    return NumberWidth + ((Threads.size() - 1) * LaneWidth) + CellWidth;
  }

  void printHeading() {
    startLine("step");
    for (size_t Lane = 0; Lane < Threads.size() && AreLanesNamed; ++Lane) {
      padTo(NumberWidth + (Lane * LaneWidth));
      if (Threads[Lane])
        Out << "thread " << Threads[Lane];
      else
        Out << "main thread";
    }
    padTo(sourceColumn());
    Out << "source\n";
  }

  void printMarks(size_t Index) {
    const ScheduleStep &Step = Steps[Index].Is;
    if (Step.StartsCycle)
      startLine() << "== the cycle starts: these steps repeat for ever ==\n";
    HasCycle |= Step.StartsCycle;
    if (!Step.IsPreemption || !Index)
      return;
    startLine() << "-- preemption: ";
    if (const ThreadNumber Before = Steps[Index - 1].Is.Thread)
      Out << "thread " << Before;
    else
      Out << "the main thread";
    Out << " could have gone on --\n";
  }

  void printRow(const Row &Shown) {
    Text Number;
    startLine((Number << Shown.Index + 1).view());
    padTo(NumberWidth + (Shown.Lane * LaneWidth));
    appendPrintable(Out, Shown.Cell.view());
    const ResolvedStack Stack = resolveStack(Steps[Shown.Index].Is.Stack);
    if (!Stack.Frames.empty() && !Stack.userFrame().IsLibrary) {
      padTo(sourceColumn());
      const Frame &Place = Stack.userFrame();
      Text Source;
      if (Place.Line)
        Source << baseName(Place.File) << ':' << Place.Line;
      else
        describePlace(Source, Place);
      appendPrintable(Out, Source.view());
    }
    Out << '\n';
  }

  Text &Out;
  std::span<const LoggedStep> Steps;
  Vector<ThreadNumber> Threads;
  Vector<Row> Rows;
  size_t CellWidth = std::string_view("main thread  ").size();
  size_t LaneWidth = 0;
  size_t LineStart = 0;
  bool AreLanesNamed = true;
  bool HasCycle = false;
};

} // namespace

void formatStepTable(Text &Out, std::span<const LoggedStep> Steps) {
  Table(Out, Steps).print();
}

} // namespace racewindow

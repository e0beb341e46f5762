// Strong fairness is a Streett condition, and this is its usual test: drop the
// states of a component that enable a thread which never runs in it, and look
// again in what is left.
#include "explore/search/FairCycle.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"

#include <set>

using namespace llvm;

namespace racewindow::tool {
namespace {

class CycleFinder {
public:
  CycleFinder(const StateGraph &In, TaskId Victim)
      : Graph(In), Starved(Victim) {}

  /// Empty if there is no fair cycle among these states.
  Component findFair(ArrayRef<StateId> Nodes) const {
    const auto Keep = [&](const Edge &Each) { return isAllowed(Each); };
    for (Component &Each : Graph.cycles(Nodes, Keep)) {
      const std::set<TaskId> Running = runnersOf(Each);
      if (!Running.count(Starved))
        continue;
      const size_t Before = Each.size();
      erase_if(Each, [&](StateId Id) {
        return any_of(Graph[Id].Edges, [&](const Edge &Out) {
          return Out.isStep() && Out.isEnabled() && !Running.count(Out.task());
        });
      });
      if (Each.size() != Before)
        Each = findFair(Each);
      if (!Each.empty())
        return std::move(Each);
    }
    return {};
  }

  /// From \p Entry back to it. It is fair because each thread that can run at
  /// some state on the way gets a step.
  std::vector<Choice> tour(const Component &Fair, StateId Entry) const {
    const DenseSet<StateId> Inside(Fair.begin(), Fair.end());
    Tour Made{Entry, {}, {Starved}, {}};
    noteEnabled(Made);
    while (!Made.Owed.empty() || Made.At != Entry)
      walk(Inside, Made, [&](const Edge &Each) {
        return Made.Owed.empty()
                   ? Each.Target == Entry
                   : Each.isStep() && Made.Owed.count(Each.task());
      });
    return Made.Choices;
  }

private:
  struct Tour {
    StateId At;
    std::vector<Choice> Choices;
    std::set<TaskId> Owed;
    std::set<TaskId> Served;
  };

  // It is not fair to read an old store for ever, and the other unusual options
  // cannot repeat.
  bool isAllowed(const Edge &Each) const {
    const bool Progresses =
        Each.isStep() && Each.task() == Starved &&
        (Each.Kind == StepKind::Enter || Each.Kind == StepKind::Progress);
    return Each.Rank != Standing::Unusual && !Progresses &&
           !is_contained(Graph.Excused, Each.Context);
  }

  std::set<TaskId> runnersOf(const Component &Nodes) const {
    const DenseSet<StateId> Inside(Nodes.begin(), Nodes.end());
    std::set<TaskId> Running;
    for (const StateId Id : Nodes)
      for (const Edge &Each : Graph[Id].Edges)
        if (Each.isStep() && Each.leadsOn() && isAllowed(Each) &&
            Inside.contains(Each.Target))
          Running.insert(Each.task());
    return Running;
  }

  void noteEnabled(Tour &Made) const {
    for (const Edge &Each : Graph[Made.At].Edges)
      if (Each.isStep() && Each.isEnabled() && !Made.Served.count(Each.task()))
        Made.Owed.insert(Each.task());
  }

  /// Extends the tour by a shortest path that ends in an edge which \p IsGoal.
  void walk(const DenseSet<StateId> &Inside, Tour &Made,
            function_ref<bool(const Edge &)> IsGoal) const {
    struct Visit {
      const Edge *By;
      size_t From;
    };
    std::vector<Visit> Queue{{nullptr, 0}};
    DenseSet<StateId> Seen{Made.At};
    size_t Goal = 0;
    for (size_t Next = 0; !Goal; ++Next) {
      for (const Edge &Each :
           Graph[Next ? Queue[Next].By->Target : Made.At].Edges) {
        if (Goal || !Each.leadsOn() || !isAllowed(Each) ||
            !Inside.contains(Each.Target))
          continue;
        if (IsGoal(Each))
          Goal = Queue.size();
        if (Goal || Seen.insert(Each.Target).second)
          Queue.push_back({&Each, Next});
      }
    }
    std::vector<const Edge *> Path;
    for (; Goal; Goal = Queue[Goal].From)
      Path.push_back(Queue[Goal].By);
    for (const Edge *Each : reverse(Path)) {
      Made.Choices.push_back(Each->Is);
      Made.At = Each->Target;
      if (Each->isStep()) {
        Made.Served.insert(Each->task());
        Made.Owed.erase(Each->task());
      }
      noteEnabled(Made);
    }
  }

  const StateGraph &Graph;
  TaskId Starved;
};

} // namespace

std::optional<Trial> findLivelock(const StateGraph &Graph,
                                  ArrayRef<Component> Cycles,
                                  ArrayRef<Choice> Prefix) {
  for (const Component &Nodes : Cycles) {
    std::set<TaskId> Tasks;
    for (const Edge &Each : Graph[Nodes.front()].Edges)
      Tasks.insert(Each.task());
    for (const StateId Id : Nodes)
      Tasks.insert(Graph[Id].First.number());
    for (const TaskId Starved : Tasks) {
      const CycleFinder Finder(Graph, Starved);
      const Component Fair = Finder.findFair(Nodes);
      if (Fair.empty())
        continue;
      const StateId Entry = *min_element(Fair, [&](StateId A, StateId B) {
        return std::pair(Graph[A].First.isValue(), Graph[A].Depth) <
               std::pair(Graph[B].First.isValue(), Graph[B].Depth);
      });
      Trial Test;
      Test.Script = Prefix;
      append_range(Test.Script, Graph.pathTo(Entry));
      Test.Planned.CycleStart = Test.Script.size();
      Test.Planned.StarvedTask = Starved;
      append_range(Test.Script, Finder.tour(Fair, Entry));
      return Test;
    }
  }
  return std::nullopt;
}

} // namespace racewindow::tool

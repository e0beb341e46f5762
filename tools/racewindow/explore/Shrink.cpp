#include "explore/Shrink.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace racewindow::tool {
namespace {

/// Consecutive steps of one thread, with the values chosen in them.
struct Stretch {
  TaskId Task;
  ArrayRef<Choice> Choices;
};
using Stretches = std::vector<Stretch>;

Stretches splitByThread(ArrayRef<Choice> Script) {
  Stretches All;
  while (!Script.empty()) {
    const TaskId Task = Script.front().isValue() ? 0 : Script.front().number();
    All.push_back({Task, Script.take_while([&](Choice Each) {
                     return Each.isValue() || Each.number() == Task;
                   })});
    Script = Script.drop_front(All.back().Choices.size());
  }
  return All;
}

class Shrinker {
public:
  Shrinker(Failure Start, function_ref<Attempt(std::vector<Choice>)> TryScript)
      : Best(std::move(Start)), Parts(splitByThread(Best.Script)),
        Try(TryScript) {}

  Failure run() && {
    for (bool HasGained = true; HasGained && !IsOver;) {
      const auto Before = Best.complexity();
      dropTail();
      for (size_t Width = Parts.size(); Width > 2; Width /= 2)
        gatherWindows(Width);
      dropThreads();
      for (size_t I = 0; I < Parts.size() && !IsOver; ++I)
        while (I < Parts.size() &&
               (joinWithNext(I) || finishOrDrop(I) || dropLoop(I))) {
        }
      dropOddities();
      HasGained = Best.complexity() < Before;
    }
    return std::move(Best);
  }

private:
  bool adoptScript(std::vector<Choice> Script) {
    if (IsOver || Script == Best.Script)
      return false;
    Attempt Made = Try(std::move(Script));
    IsOver = Made.IsLast;
    if (!Made.Found || Made.Found->complexity() >= Best.complexity())
      return false;
    Best = std::move(*Made.Found);
    Parts = splitByThread(Best.Script);
    return true;
  }

  bool adopt(ArrayRef<Stretch> Arrangement) {
    std::vector<Choice> Script;
    for (const Stretch &Each : Arrangement)
      append_range(Script, Each.Choices);
    return adoptScript(std::move(Script));
  }

  // Past its script a run preempts nobody.
  void dropTail() {
    for (size_t Drop = Parts.size(); Drop && !IsOver; Drop /= 2)
      if (Drop <= Parts.size())
        adopt(ArrayRef(Parts).drop_back(Drop));
  }

  // Within each window, every thread takes its steps in one go.
  void gatherWindows(size_t Width) {
    for (size_t At = 0; At + 2 < Parts.size() && !IsOver; At += Width) {
      Stretches New = Parts;
      const auto Window = MutableArrayRef(New).drop_front(At).take_front(Width);
      DenseMap<TaskId, unsigned> Order;
      for (const Stretch &Each : Window)
        Order.try_emplace(Each.Task, Order.size());
      sort(Window, [&](const Stretch &A, const Stretch &B) {
        return std::pair(Order.lookup(A.Task), A.Choices.data()) <
               std::pair(Order.lookup(B.Task), B.Choices.data());
      });
      adopt(New);
    }
  }

  // A thread that the script leaves out runs when nothing else can.
  void dropThreads() {
    TaskId Last = 0;
    for (const Stretch &Each : Parts)
      Last = std::max(Last, Each.Task);
    for (TaskId Task = Last; Task && !IsOver; --Task) {
      Stretches New = Parts;
      erase_if(New, [&](const Stretch &Each) { return Each.Task == Task; });
      adopt(New);
    }
  }

  size_t nextOfSameThread(size_t Index) const {
    size_t Next = Index + 1;
    while (Next < Parts.size() && Parts[Next].Task != Parts[Index].Task)
      ++Next;
    return Next;
  }

  bool joinWithNext(size_t Index) {
    const size_t Next = nextOfSameThread(Index);
    if (Next == Parts.size() || IsOver)
      return false;
    Stretches Earlier = Parts;
    std::rotate(&Earlier[Index + 1], &Earlier[Next], &Earlier[Next] + 1);
    Stretches Later = Parts;
    std::rotate(&Later[Index], &Later[Index + 1], &Later[Next]);
    return adopt(Earlier) || adopt(Later);
  }

  // A thread's last stretch either runs on until it blocks, or never starts.
  bool finishOrDrop(size_t Index) {
    if (nextOfSameThread(Index) != Parts.size() || IsOver)
      return false;
    const TaskId Task = Parts[Index].Task;
    Stretches Dropped = Parts;
    Dropped.erase(Dropped.begin() + Index);
    const std::vector<Choice> More(std::max<size_t>(Best.Script.size(), 64),
                                   Choice(Choice::Type::Run, Task));
    Stretches Longer = Parts;
    Longer.insert(Longer.begin() + Index + 1, {Task, More});
    return adopt(Dropped) || adopt(Longer);
  }

  // Leaves out the longest part of a stretch that ends where it began.
  bool dropLoop(size_t Index) {
    const size_t Start = Parts[Index].Choices.data() - Best.Script.data();
    DenseMap<uint64_t, size_t> FirstSeen;
    size_t From = 0;
    size_t Length = 0;
    for (size_t At = Start; At < Start + Parts[Index].Choices.size(); ++At) {
      const size_t First =
          FirstSeen.try_emplace(Best.Contexts[At], At).first->second;
      if (!Best.Script[At].isValue() && At - First > Length)
        std::tie(From, Length) = std::pair(First, At - First);
    }
    std::vector<Choice> Script = Best.Script;
    Script.erase(Script.begin() + From, Script.begin() + From + Length);
    return adoptScript(std::move(Script));
  }

  // Spurious wake-ups, signals, and values other than the first.
  void dropOddities() {
    for (size_t I = 0; I < Best.Script.size() && !IsOver; ++I) {
      const Choice Made = Best.Script[I];
      if (Made.type() == Choice::Type::Run || !Best.Oddities)
        continue;
      std::vector<Choice> Script = Best.Script;
      if (Made.isValue())
        Script[I] = Choice(Choice::Type::Value, 0);
      else
        Script.erase(Script.begin() + I);
      adoptScript(std::move(Script));
    }
  }

  Failure Best;

  /// Views of Best.Script.
  Stretches Parts;
  function_ref<Attempt(std::vector<Choice>)> Try;
  bool IsOver = false;
};

} // namespace

Failure shrink(Failure Found, function_ref<Attempt(std::vector<Choice>)> Try) {
  return Shrinker(std::move(Found), Try).run();
}

} // namespace racewindow::tool

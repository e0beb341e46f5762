// The edges of OpenMP's teams, barriers, tasks and dependences. A task acts as
// the thread that runs it.
#include "detect/Access.h"
#include "intercept/Annotate.h"
#include "intercept/openmp/ToolInterface.h"
#include "locks/Handover.h"

namespace racewindow::ompt {
namespace {

template <typename T> T *hold(T *Shared) {
  __atomic_add_fetch(&Shared->Holds, 1, __ATOMIC_RELAXED);
  return Shared;
}

template <typename T> void drop(T *Shared) {
  if (Shared && !__atomic_sub_fetch(&Shared->Holds, 1, __ATOMIC_ACQ_REL))
    destroy(Shared);
}

struct Team {
  uint32_t Holds = 1;
  Handover Start;

  /// Used in turn, so that a late leaver learns nothing of the next barrier.
  Handover Barriers[2];

  /// For `ordered depend`, by a hash of the iteration.
  SpinLock IterationsLock;
  HashMap<Handover> Iterations;
};

struct Taskgroup {
  Taskgroup *Outer = nullptr;
  Handover Finished;
};

/// The finished sibling tasks that depend on one variable. Those of one mode
/// may run together, but for Out.
struct Variable {
  enum Mode : uint8_t { In, Out, InOutSet, ModeCount };

  Handover Finished[ModeCount];
};

struct Task {
  ~Task() {
    Variables.forEach([](uint64_t, Variable *Each) { destroy(Each); });
    drop(Members);
  }

  /// One until it ends, and one for each unfinished child.
  uint32_t Holds = 1;
  unsigned BarrierCount = 0;
  Team *Members = nullptr;
  Task *Parent = nullptr;
  Taskgroup *Group = nullptr;

  /// From its creator, and from each thread that gave it up.
  Handover Resume;
  Handover Children;

  Vector<std::pair<Variable *, Variable::Mode>> Dependences;
  HashMap<Variable *> Variables;
};

Library OpenMp;

/// The library keeps a word for us with each team and each task.
template <typename T> T *stored(T **Word) { return Word ? *Word : nullptr; }

void onParallelBegin(Task **, void * /*Frame*/, Team **Word) {
  annotate([&](Actor &A) {
    *Word = create<Team>();
    (*Word)->Start.release(A);
  });
}

void onParallelEnd(Team **Word) {
  annotate([&](Actor &A) {
    if (!stored(Word))
      return;
    for (Handover &Barrier : (*Word)->Barriers)
      Barrier.acquire(A);
    drop(*Word);
  });
}

void onImplicitTask(Endpoint At, Team **TeamWord, Task **Word) {
  annotate([&](Actor &A) {
    if (At == Endpoint::End) {
      drop(std::exchange(*Word, nullptr));
      return;
    }
    *Word = create<Task>();
    (*Word)->Members = stored(TeamWord) ? hold(*TeamWord) : create<Team>();
    (*Word)->Members->Start.acquire(A);
  });
}

void passBarrier(Actor &A, Task &Self, Endpoint At) {
  if (At == Endpoint::Begin)
    Self.Members->Barriers[Self.BarrierCount % 2].release(A);
  else
    Self.Members->Barriers[Self.BarrierCount++ % 2].acquire(A);
}

void passTaskgroup(Task &Self, Endpoint At) {
  if (At == Endpoint::Begin)
    Self.Group = create<Taskgroup>(Self.Group, Handover());
  else if (Self.Group)
    destroy(std::exchange(Self.Group, Self.Group->Outer));
}

void onSyncRegion(SyncKind Kind, Endpoint At, Team **, Task **Word) {
  annotate([&](Actor &A) {
    if (!stored(Word) || Kind == SyncKind::Reduction)
      return;
    if (Kind == SyncKind::Taskgroup)
      passTaskgroup(**Word, At);
    else if (Kind != SyncKind::Taskwait)
      passBarrier(A, **Word, At);
    else if (At == Endpoint::End)
      (*Word)->Children.acquire(A);
  });
}

// A taskgroup's reductions run between the end of its wait and its own end.
void onSyncRegionWait(SyncKind Kind, Endpoint At, Team **, Task **Word) {
  if (Kind == SyncKind::Taskgroup && At == Endpoint::End && stored(Word) &&
      (*Word)->Group)
    annotate([&](Actor &A) { (*Word)->Group->Finished.acquire(A); });
}

void onTaskCreate(Task **ParentWord, void * /*Frame*/, Task **Word) {
  annotate([&](Actor &A) {
    Task *Parent = stored(ParentWord);
    *Word = Parent ? create<Task>() : nullptr;
    if (!Parent)
      return;
    Task &New = **Word;
    New.BarrierCount = Parent->BarrierCount;
    New.Members = hold(Parent->Members);
    New.Parent = hold(Parent);
    New.Group = Parent->Group;
    New.Resume.release(A);
  });
}

void addDependence(Task &Self, Address On, Variable::Mode Mode) {
  Variable *&Known = Self.Parent->Variables[On];
  if (!Known)
    Known = create<Variable>();
  Self.Dependences.push({Known, Mode});
}

// All of memory is one more variable, which every other dependence reads.
void addDependences(Task &Self, std::span<const Dependence> List) {
  Variable::Mode OnAllMemory = Variable::In;
  for (const auto [On, Type] : List) {
    if (Type == DependenceType::OutAllMemory ||
        Type == DependenceType::InOutAllMemory)
      OnAllMemory = Variable::Out;
    else if (Type == DependenceType::InOutSet)
      addDependence(Self, On, Variable::InOutSet);
    else
      addDependence(Self, On,
                    Type == DependenceType::In ? Variable::In : Variable::Out);
  }
  addDependence(Self, 0, OnAllMemory);
}

void orderIteration(Actor &A, Team &Members,
                    std::span<const Dependence> Indices) {
  constexpr unsigned IterationBits = 14;
  uint64_t Hash = 0;
  for (const Dependence &Index : Indices)
    Hash = scatter(Hash + Index.Variable);
  const Guard Hold(Members.IterationsLock);
  Handover &Iteration = Members.Iterations[Hash >> (64 - IterationBits)];
  if (Indices.front().Type == DependenceType::Source)
    Iteration.release(A);
  else
    Iteration.acquire(A);
}

void onDependences(Task **Word, const Dependence *First, int Count) {
  if (!stored(Word) || Count <= 0)
    return;
  const std::span List(First, Count);
  annotate([&](Actor &A) {
    if (First->Type == DependenceType::Source ||
        First->Type == DependenceType::Sink)
      orderIteration(A, *(*Word)->Members, List);
    else if ((*Word)->Parent)
      addDependences(**Word, List);
  });
}

// Siblings that conflict with a task never overlap it, so those that have
// finished are exactly its predecessors.
void resume(Actor &A, Task &Self) {
  Self.Resume.acquire(A);
  for (const auto &[On, Mode] : Self.Dependences)
    for (unsigned Other = 0; Other < Variable::ModeCount; ++Other)
      if (Other != Mode || Mode == Variable::Out)
        On->Finished[Other].acquire(A);
}

void finish(Actor &A, Task &Self) {
  Self.Resume.acquire(A);
  for (const auto &[On, Mode] : Self.Dependences)
    On->Finished[Mode].release(A);
  if (Self.Group)
    Self.Group->Finished.release(A);
  Self.Parent->Children.release(A);
  Self.Members->Barriers[Self.BarrierCount % 2].release(A);
}

void retire(Task **Word) {
  drop((*Word)->Parent);
  drop(std::exchange(*Word, nullptr));
}

// The library makes the tasks of a taskloop in recycled memory, unseen.
void forgetOwnMemory(Actor &A) {
  Address Start = 0;
  size_t Size = 0;
  OpenMp.GetTaskMemory(&Start, &Size, 0);
  forgetMemory(*A.Self, Start, Size);
}

void leave(Actor &A, Task **Word, TaskStatus Status) {
  Task &Self = **Word;
  switch (Status) {
  case TaskStatus::Complete:
  case TaskStatus::Cancel:
    forgetOwnMemory(A);
    [[fallthrough]];
  case TaskStatus::LateFulfill:
    finish(A, Self);
    retire(Word);
    return;
  case TaskStatus::TaskwaitComplete:
    resume(A, Self);
    retire(Word);
    return;
  default:
    Self.Resume.release(A);
  }
}

// Implicit tasks have no parent, and never leave their thread.
void onTaskSchedule(Task **PriorWord, TaskStatus Status, Task **NextWord) {
  annotate([&](Actor &A) {
    if (stored(PriorWord) && (*PriorWord)->Parent)
      leave(A, PriorWord, Status);
    if (stored(NextWord) && (*NextWord)->Parent)
      resume(A, **NextWord);
  });
}

} // namespace

void followTasks(const Library &Offered) {
  OpenMp = Offered;
  OpenMp.on(Callback::ParallelBegin, onParallelBegin);
  OpenMp.on(Callback::ParallelEnd, onParallelEnd);
  OpenMp.on(Callback::ImplicitTask, onImplicitTask);
  OpenMp.on(Callback::SyncRegion, onSyncRegion);
  OpenMp.on(Callback::SyncRegionWait, onSyncRegionWait);
  OpenMp.on(Callback::TaskCreate, onTaskCreate);
  OpenMp.on(Callback::Dependences, onDependences);
  OpenMp.on(Callback::TaskSchedule, onTaskSchedule);
}

} // namespace racewindow::ompt

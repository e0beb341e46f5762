// The part of OMPT, the tool interface of OpenMP 5, that the runtime uses. The
// specification fixes these values, so building needs no OpenMP headers.
#ifndef RACEWINDOW_INTERCEPT_OPENMP_TOOLINTERFACE_H
#define RACEWINDOW_INTERCEPT_OPENMP_TOOLINTERFACE_H

#include "support/Base.h"

namespace racewindow::ompt {

enum class Callback : int {
  ParallelBegin = 3,
  ParallelEnd = 4,
  TaskCreate = 5,
  TaskSchedule = 6,
  ImplicitTask = 7,
  SyncRegionWait = 16,
  MutexReleased = 17,
  Dependences = 18,
  SyncRegion = 23,
  LockInit = 24,
  MutexAcquire = 26,
  MutexAcquired = 27,
  Flush = 29,
  Reduction = 31,
};

enum class Endpoint : int { Begin = 1, End = 2 };

/// The other kinds are barriers.
enum class SyncKind : int { Taskwait = 5, Taskgroup = 6, Reduction = 7 };

enum class MutexKind : int { Lock = 1, NestLock = 3, Critical = 5 };

enum class TaskStatus : int {
  Complete = 1,
  Yield = 2,
  Cancel = 3,
  Detach = 4,
  EarlyFulfill = 5,
  LateFulfill = 6,
  Switch = 7,
  TaskwaitComplete = 8,
};

enum class DependenceType : int {
  In = 1,
  Out = 2,
  Source = 5,
  Sink = 6,
  InOutSet = 7,
  OutAllMemory = 34,
  InOutAllMemory = 35,
};

struct Dependence {
  Address Variable;
  DependenceType Type;
};

/// What the OpenMP library offers a tool.
struct Library {
  int (*SetCallback)(Callback Which, void *Function);
  int (*GetTaskMemory)(Address *Start, size_t *Size, int Block);

  template <typename Function> void on(Callback Which, Function *Handle) const {
    SetCallback(Which, reinterpret_cast<void *>(Handle));
  }
};

void followTasks(const Library &OpenMp);

} // namespace racewindow::ompt

#endif

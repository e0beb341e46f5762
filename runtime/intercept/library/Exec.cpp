// Replacing the process's program.
#include "intercept/Call.h"
#include "report/Report.h"
#include "schedule/Scheduler.h"
#include "window/Live.h"

#include <alloca.h>
#include <cstdarg>
#include <unistd.h>

namespace racewindow {
namespace {

void prepare(Call &) {
  if (isScheduled())
    refuse(
        {"the program calls exec, which the scheduler cannot follow; explore "
         "the program that it starts"});
  const RuntimeScope Scope;
  flushWindow();
  prepareReportingForExec();
}

using ExecFunction = int(const char *, char *const *, char *const *);

/// Gathers a variadic call's arguments for the function that takes an array.
int execList(ExecFunction *Exec, bool HasEnvironment, const char *Path,
             char *First, va_list Rest) {
  va_list Copy;
  va_copy(Copy, Rest);
  size_t Count = 1;
  for (const char *Next = First; Next; Next = va_arg(Copy, char *))
    ++Count;
  va_end(Copy);
  auto **Arguments = static_cast<char **>(alloca(Count * sizeof(char *)));
  Arguments[0] = First;
  for (size_t I = 1; I < Count; ++I)
    Arguments[I] = va_arg(Rest, char *);
  return Exec(Path, Arguments,
              HasEnvironment ? va_arg(Rest, char **) : environ);
}

} // namespace

RW_MODEL(execv, prepare)
RW_MODEL(execve, prepare)
RW_MODEL(execvp, prepare)
RW_MODEL(execvpe, prepare)
RW_MODEL(execveat, prepare)
RW_MODEL(fexecve, prepare)

#define RW_EXEC_LIST(Name, Twin, HasEnvironment)                               \
  RW_DEFINE_SYMBOL(int, Name, const char *Path, char *First, ...) {            \
    va_list Rest;                                                              \
    va_start(Rest, First);                                                     \
    const int Result = execList(Twin, HasEnvironment, Path, First, Rest);      \
    va_end(Rest);                                                              \
    return Result;                                                             \
  }
RW_EXEC_LIST(execl, execve, false)
RW_EXEC_LIST(execle, execve, true)
RW_EXEC_LIST(execlp, execvpe, false)

} // namespace racewindow

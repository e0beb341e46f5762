// racewindow_run_tests under the scheduler: the search picks one test to run
// alone, or two to run at once.
#include "intercept/scheduled/Waiting.h"
#include "report/Report.h"
#include "report/Wording.h"
#include "schedule/Session.h"
#include "support/Fatal.h"
#include "support/Text.h"

#include <racewindow.h>

namespace racewindow {

static pthread_t startTest(const racewindow_test &Test) {
  pthread_t Handle = 0;
  // A test takes no argument, and nobody reads its result.
  if (pthread_create(
          &Handle, nullptr,
          pointerTo<void *(void *)>(reinterpret_cast<Address>(Test.run)),
          nullptr))
    fatal({"cannot start a thread for test ", Test.name});
  return Handle;
}

static void announcePair(const racewindow_test &First,
                         const racewindow_test *Other) {
  const RuntimeScope Scope;
  Text Note;
  Note << "RaceWindow: thread 1 runs test '" << First.name << '\'';
  if (Other)
    Note << " and thread 2 runs test '" << Other->name << '\'';
  Text Line;
  appendPrintable(Line, Note.view());
  printNote((Line << '\n').view());
}

/// Returns 0 if the caller is to run the tests itself.
RW_EXPORT int __racewindow_run_tests(const racewindow_test *Tests,
                                     size_t Count) {
  if (!isScheduled() || !Count)
    return 0;
  const uint32_t First = chooseValue(Count);
  const uint32_t Distance = chooseValue(Count);
  session().Outcome.SuiteSize = Count;
  const racewindow_test *Other =
      Distance ? &Tests[(First + Distance) % Count] : nullptr;
  if (plan().PrintsReport)
    announcePair(Tests[First], Other);

  const Pc Outer = std::exchange(OnBehalfOf, RW_CALLER_PC());
  const pthread_t Handle = startTest(Tests[First]);
  if (Other)
    pthread_join(startTest(*Other), nullptr);
  pthread_join(Handle, nullptr);
  OnBehalfOf = Outer;
  return 1;
}

} // namespace racewindow

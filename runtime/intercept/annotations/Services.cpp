// What programs ask of ThreadSanitizer itself.
#include "detect/Stack.h"
#include "intercept/Annotate.h"
#include "report/Exclusive.h"
#include "report/Format.h"
#include "report/Report.h"

namespace racewindow {

RW_DEFINE_SYMBOL(void, __sanitizer_print_stack_trace) {
  const Pc Caller = RW_CALLER_PC();
  annotate([&](Actor &) {
    const StackId Stack = currentStack(Caller);
    Text Lines;
    exclusively([&] { formatStack(Lines, Stack); });
    printNote(Lines.view());
  });
}

RW_DEFINE_SYMBOL(void, __sanitizer_set_death_callback, void (*Function)()) {
  Hooks.BeforeFailure = Function;
}

// These let code ask which tool it runs under.
RW_DEFINE_SYMBOL(int, RunningOnValgrind) { return 0; }
RW_DEFINE_SYMBOL(double, ValgrindSlowdown) { return 10; }
RW_DEFINE_SYMBOL(const char *, ThreadSanitizerQuery, const char *Question) {
  return std::string_view(Question) == "pure_happens_before" ? "1" : "0";
}

} // namespace racewindow

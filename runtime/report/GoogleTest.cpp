// The runtime cannot depend on GoogleTest, so it reaches the program's copy
// through weak references, which also make the linker export those symbols from
// an executable. It adds a TestEventListener built by hand.
#include "report/GoogleTest.h"

#include "report/Report.h"

#include <array>

#define RW_GOOGLETEST(Declaration, Symbol)                                     \
  RW_EXPORT [[gnu::weak]] Declaration asm(Symbol)

RW_GOOGLETEST(void *unitTestInstance(), "_ZN7testing8UnitTest11GetInstanceEv");
RW_GOOGLETEST(void *listenersOf(void *), "_ZN7testing8UnitTest9listenersEv");
RW_GOOGLETEST(void appendListener(void *, const void *),
              "_ZN7testing18TestEventListeners6AppendEPNS_"
              "17TestEventListenerE");
RW_GOOGLETEST(void constructMessage(void *), "_ZN7testing7MessageC1Ev");
RW_GOOGLETEST(void constructFailure(void *, int, const char *, int,
                                    const char *),
              "_ZN7testing8internal12AssertHelperC1ENS_"
              "14TestPartResult4TypeEPKciS5_");
RW_GOOGLETEST(void recordFailure(void *, void *),
              "_ZNK7testing8internal12AssertHelperaSERKNS_7MessageE");

// These are never called. Their presence tells how GoogleTest was built.
RW_GOOGLETEST(void hasTestSuites(),
              "_ZNK7testing8UnitTest18current_test_suiteEv");
RW_GOOGLETEST(void hasTestCases(),
              "_ZNK7testing8UnitTest17current_test_caseEv");
RW_GOOGLETEST(void hasGnuStrings(), "_ZNK7testing7Message9GetStringB5cxx11Ev");

namespace racewindow {
namespace {

/// libstdc++'s std::string.
struct GnuString {
  const char *Data;
  size_t Size;
  char Inline[16];
};

/// How testing::TestInfo begins. It lasts until the program exits.
struct TestInfo {
  GnuString Suite;
  GnuString Name;
};

const TestInfo *Running;
uint64_t FindingsBeforeTest;

/// Two destructors and four events for the whole program come before it, and so
/// do OnTestSuiteStart and OnTestCaseStart where they exist.
size_t slotOfTestStart() {
  return 6 + (hasTestSuites != nullptr) + (hasTestCases != nullptr);
}

void failRunningTest() {
  // Each of these objects is one pointer, to a few bytes that are not freed.
  void *Message[4];
  void *Failure[4];
  constexpr int NonFatalFailure = 1;
  constructMessage(Message);
  constructFailure(Failure, NonFatalFailure, nullptr, -1,
                   "RaceWindow made a report during this test.");
  recordFailure(Failure, Message);
}

/// The events after OnTestStart differ between versions, but only OnTestEnd
/// passes the running test again.
template <size_t Slot> void onEvent(void * /*Listener*/, const TestInfo *Test) {
  if (Slot == slotOfTestStart()) {
    FindingsBeforeTest = findingCount();
    storeShared(Running, Test);
  } else if (Slot > slotOfTestStart() && Test && Test == Running) {
    storeShared(Running, nullptr);
    if (findingCount() > FindingsBeforeTest)
      failRunningTest();
  }
}

template <size_t... Slots>
constexpr auto makeVirtualTable(std::index_sequence<Slots...> /*Unused*/) {
  return std::array{&onEvent<Slots>...};
}

constexpr auto VirtualTable = makeVirtualTable(std::make_index_sequence<24>());
constexpr const void *Listener = VirtualTable.data();

} // namespace

void listenToGoogleTest() {
  if (unitTestInstance && listenersOf && appendListener && constructMessage &&
      constructFailure && recordFailure)
    appendListener(listenersOf(unitTestInstance()), &Listener);
}

bool describeRunningTest(Text &Out) {
  const TestInfo *Test = loadShared(Running);
  if (!Test || !hasGnuStrings)
    return false;
  Out << Test->Suite.Data << '.' << Test->Name.Data;
  return true;
}

} // namespace racewindow

// The caches in std::ctype<char> make no report, whichever facet it is and with
// or without debug information. Races next to them and on a regex still do.
// RUN: %rwcxx -std=c++20 -O0 -g %s -o %t
// RUN: %t 2>&1 | count 0
// RUN: %exits 66 %t own 2>&1 | FileCheck %s
// RUN: %exits 66 %t regex 2>&1 | FileCheck %s --check-prefix=REGEX
// RUN: %rwcxx -std=c++20 -O1 -DSMALL -static-libstdc++ -s %s -o %t
// RUN: %t 2>&1 | count 0
// RUN: %racewindow explore --out %t.schedule --schedules 10 -- %t
// RUN: %exits 66 %t own
// REGEX: SUMMARY: RaceWindow: {{data race|use after free}}
#include "turns.h"

#include <locale>
#include <regex>
#include <thread>

struct Facet : std::ctype<char> {
  char do_narrow(char Letter, char) const override { return Letter; }
  mutable volatile char Own = 0;
};

static int Turns;

static void inTurns(auto Step) {
  std::thread Other([&] { Step(), pass_turn(); });
  await_turn(++Turns);
  Step();
  Other.join();
}

int main(int Count, char **Words) {
  const std::string Racing = Count > 1 ? Words[1] : "";
#ifndef SMALL
  inTurns([] {
    if (!std::regex_match("ab12", std::regex("[a-c]+\\d*")))
      abort();
  });
  std::regex Shared;
  if (Racing == "regex")
    inTurns([&] { Shared = "a"; });
#endif
  const auto *Derived = new Facet;
  for (const std::locale &Each : {std::locale(), std::locale("C.UTF-8"),
                                  std::locale(std::locale(), Derived)}) {
    const auto &Types = std::use_facet<std::ctype<char>>(Each);
    inTurns([&] {
      for (const char Letter : {'\0', 'q', '\xff'})
        if (Types.narrow(Types.widen(Letter), '?') != Letter)
          abort();
      // CHECK: SUMMARY: RaceWindow: data race {{.*}}regex.cpp:[[@LINE+2]]
      if (Racing == "own" && &Types == Derived)
        Derived->Own = 1;
    });
  }
}

// Runs steps through the detector, with one system thread playing all threads.
#ifndef RACEWINDOW_TEST_DIFFERENTIAL_SUBJECT_H
#define RACEWINDOW_TEST_DIFFERENTIAL_SUBJECT_H

#include "Oracle.h"
#include "detect/Tuning.h"

namespace racewindow::test {

/// The detector's state is global, so this is called once in a process.
void startSubject(const Tuning &Settings);

/// Puts the threads' logs and clocks where a very long run would have them.
void ageSubject(uint64_t Position, uint64_t Now);

std::vector<Claim> runOnSubject(const Step &Next);

struct Coverage {
  unsigned ThroughGates = 0;
  unsigned OnSharedPages = 0;
  unsigned HotAtomics = 0;
  unsigned RecalledRaces = 0;
};

/// How often the run has reached each shortcut so far.
Coverage subjectCoverage();

} // namespace racewindow::test

#endif

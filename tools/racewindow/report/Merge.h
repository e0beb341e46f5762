#ifndef RACEWINDOW_TOOLS_REPORT_MERGE_H
#define RACEWINDOW_TOOLS_REPORT_MERGE_H

#include "Findings.h"

#include <map>
#include <set>

namespace racewindow::tool::report {

/// All the findings at the same source locations.
struct Issue {
  /// The first, or the first that has a schedule.
  Finding Example;

  /// The same after lines move or the checkout does, so two issues may share
  /// it.
  std::string Fingerprint;

  size_t Count = 0;
  std::set<std::string> Programs;
  std::set<std::string> Tests;
  bool IsKnown = false;

  /// Such as "3 times, in Queue.Drains and Queue.Fills".
  std::string sightings() const;
};

struct Merged {
  /// New ones first, then by place, so the order of the inputs does not matter.
  std::vector<Issue> Issues;
  bool HasBaseline = false;

  /// How many of the baseline's issues did not show.
  size_t Absent = 0;

  size_t countNew() const;

  /// Such as "3 findings: 1 new, 2 in the baseline".
  std::string headline() const;
};

class Merger {
public:
  void add(Finding Found);

  /// \p Baseline may be null.
  Merged finish(const Merger *Baseline) &&;

private:
  std::map<std::string, Issue> IssuesByKey;
};

} // namespace racewindow::tool::report

#endif

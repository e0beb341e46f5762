#ifndef RACEWINDOW_TOOLS_EXPLORE_SEARCH_SHARING_H
#define RACEWINDOW_TOOLS_EXPLORE_SEARCH_SHARING_H

#include "explore/Trial.h"

#include "llvm/ADT/MapVector.h"

namespace racewindow::tool {

/// The steps of one run that read or wrote one object, in order.
using ObjectHistory = llvm::SmallVector<const Option *, 4>;

/// The objects that several threads touched and that at least one wrote, in
/// order of first use.
inline std::vector<ObjectHistory> sharedObjects(const Run &Ended) {
  llvm::MapVector<Address, ObjectHistory> ByObject;
  for (const TraceEntry &Each : Ended.taken()) {
    const Option &Step = Each.Taken;
    if (Step.Is.type() == Choice::Type::Run &&
        (readsValue(Step.Kind) || writesValue(Step.Kind)))
      ByObject[Step.Object].push_back(&Step);
  }
  std::vector<ObjectHistory> Shared;
  for (auto &[Object, Steps] : ByObject) {
    bool IsWritten = false;
    bool IsShared = false;
    for (const Option *Step : Steps) {
      IsWritten |= writesValue(Step->Kind);
      IsShared |= Step->Is != Steps.front()->Is;
    }
    if (IsWritten && IsShared)
      Shared.push_back(std::move(Steps));
  }
  return Shared;
}

} // namespace racewindow::tool

#endif

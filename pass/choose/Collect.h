// Lists the plain accesses of a function that need a check.
#ifndef RACEWINDOW_PASS_CHOOSE_COLLECT_H
#define RACEWINDOW_PASS_CHOOSE_COLLECT_H

#include "choose/Plan.h"
#include "choose/Privacy.h"

namespace racewindow {

/// Returns those that fit in a site, in program order, and adds the others to
/// \p Chosen. May add instructions that compute addresses.
std::vector<Access> collectAccesses(llvm::Function &F, Privacy &Private,
                                    Plan &Chosen);

} // namespace racewindow

#endif

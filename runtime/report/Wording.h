// The phrases that the terminal report and the JSON line share.
#ifndef RACEWINDOW_REPORT_WORDING_H
#define RACEWINDOW_REPORT_WORDING_H

#include "report/KindName.h"
#include "report/Symbols.h"

namespace racewindow {

std::string_view nameOf(AccessKind Kind);

/// Names and source text must not steer the terminal or forge a line.
void appendPrintable(Text &Out, std::string_view Words);

/// \p Path less what strip_path_prefix names.
std::string_view shownPath(std::string_view Path);

/// FILE:LINE, or (MODULE+OFFSET) if the line is unknown.
void describePlace(Text &Out, const Frame &Place);

/// 'Variable', 'Variable'+OFFSET, or the address.
void describeObject(Text &Out, Address At);

/// One word of a LockSetId.
void describeLock(Text &Out, uint64_t Lock);

/// Such as "data race on 'Total'".
void describeFinding(Text &Out, const Finding &Found);

/// KIND FILE:LINE in FUNCTION
void describeSummary(Text &Out, const Finding &Found);

// Each of these is a sentence without its full stop.
void describeEvent(Text &Out, const Finding &Found, const Event &What);
void describeCreation(Text &Out, const ThreadInfo &Thread);

/// Adds nothing if the location is unknown.
void describeLocation(Text &Out, const Finding &Found);

/// The variable that a finding is about, or null.
const Variable *variableOf(const Finding &Found);

/// The threads that a finding names, each once, in order of creation.
Vector<const ThreadInfo *> threadsOf(const Finding &Found);

} // namespace racewindow

#endif

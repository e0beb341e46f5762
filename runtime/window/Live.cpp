#include "window/Live.h"

#include "detect/Observer.h"
#include "options/Options.h"
#include "report/Report.h"
#include "support/HashMap.h"
#include "support/SpinLock.h"
#include "window/BlockWindow.h"
#include "window/TraceFile.h"
#include "window/TraceFormat.h"

namespace racewindow {
namespace {

constexpr size_t FewBlocks = 256;

/// Guards all of the following, which makes the order of ticks that of lines.
SpinLock Lock;

uint64_t Ticks;
bool HasMetMergedCode;
constinit Immortal<HashMap<BlockWindow>> Blocks;
size_t SweepAbove = FewBlocks;
constinit Immortal<TraceFile> Trace;

bool appliesRule() { return options().Rule == RuleKind::Window; }

/// Keeps memory in step with the blocks that were touched within the window.
void dropExpiredBlocks() {
  HashMap<BlockWindow> Kept;
  Blocks->forEach([&](uint64_t Block, BlockWindow &Recent) {
    if (!Recent.hasExpired(Ticks, options().Window))
      Kept[Block] = std::move(Recent);
  });
  SweepAbove = std::max(FewBlocks, 2 * Kept.size());
  *Blocks = std::move(Kept);
}

void applyRule(uint64_t Block, const WindowAccess &Access) {
  (*Blocks)[Block].add(Access, options().Window, [&](uint64_t Earlier) {
    Text Line;
    printConflict(Line, Earlier, Access.Thread);
    printFinding(Line.view());
  });
  if (Blocks->size() > SweepAbove)
    dropExpiredBlocks();
}

void warnOfMergedCode() {
  Text Warning;
  printNote(
      (Warning << "RaceWindow: warning: this program" << MergedWarning).view());
  if (options().Trace)
    Trace->addLine(TraceMergedMark);
}

void observe(Thread &T, const ObservedAccess &Seen) {
  const bool IsPlain =
      Seen.Kind == AccessKind::Read || Seen.Kind == AccessKind::Write;
  if (!Seen.IsInstrumented || !IsPlain || Seen.Size == 0)
    return;

  const Guard Hold(Lock);
  if (Seen.IsMerged && !std::exchange(HasMetMergedCode, true))
    warnOfMergedCode();
  const WindowAccess Access{T.Info.Number, ++Ticks, isWrite(Seen.Kind)};
  const uint64_t Last = (Seen.At + Seen.Size - 1) / options().Block;
  for (uint64_t Block = Seen.At / options().Block; Block <= Last; ++Block) {
    if (options().Trace)
      Trace->addRecord(Block, Access);
    if (appliesRule())
      applyRule(Block, Access);
  }
}

} // namespace

void startWindow() {
  if (options().Trace)
    Trace->create(options().Trace, options().Block);
  if (options().Trace || appliesRule())
    addObserver({.BeforeAccess = observe,
                 .OnCommunication = nullptr,
                 .RunAtomic = nullptr,
                 .ReplacesDetector = appliesRule()});
}

void resetWindowAfterFork() {
  // The child's memory is a copy, which the parent's accesses did not touch.
  Blocks->clear();
  if (options().Trace) {
    Trace->leaveToParent();
    HasMetMergedCode = false;
  }
}

void flushWindow() {
  if (!options().Trace)
    return;
  const Guard Hold(Lock);
  Trace->trim();
}

} // namespace racewindow

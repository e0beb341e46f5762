#include "Fuzzer.h"
#include "explore/ScheduleFile.h"

using namespace llvm;
using namespace racewindow::tool;

int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  Expected<ScheduleFile> Schedule = ScheduleFile::parse(textOf(Data, Size));
  if (errorToBool(Schedule.takeError()))
    return 0;
  const std::string Printed = Schedule->print();
  Expected<ScheduleFile> Again = ScheduleFile::parse(Printed);
  require(!errorToBool(Again.takeError()) && Again->print() == Printed);
  return 0;
}

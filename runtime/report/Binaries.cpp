#include "report/Binaries.h"

#include "report/Exclusive.h"
#include "report/Report.h"
#include "support/File.h"

#include <cerrno>
#include <dlfcn.h>
#include <link.h>

namespace racewindow {
namespace {

constinit Immortal<Vector<const Binary *>> Known;

/// The loader's name may be relative to a folder that the program has left.
std::string_view pathOf(std::string_view LoaderName, Address Start) {
  if (LoaderName.starts_with('/'))
    return LoaderName;

  // /proc/self has no mappings once the main thread has ended.
  Text Mappings;
  readFile("/proc/thread-self/maps", Mappings);
  for (std::string_view Rest = Mappings.view(); !Rest.empty();) {
    std::string_view Line = takeUntil(Rest, "\n");
    if (parseNumber(takeUntil(Line, "-"), 16) == Start && contains(Line, "/"))
      return keepForever(dropFront(Line, Line.find('/')));
  }
  return LoaderName.empty() ? program_invocation_name : LoaderName;
}

} // namespace

const Binary *loadedBinaryAt(Address At) {
  dl_find_object Found;
  if (_dl_find_object(pointerTo<void>(At), &Found) != 0)
    return nullptr;
  const Address Start = addressOf(Found.dlfo_map_start);
  const Address End = addressOf(Found.dlfo_map_end);
  std::string_view Name = Found.dlfo_link_map->l_name;
  for (const Binary *Old : *Known)
    if (Old->Start == Start && Old->End == End && Old->LoaderName == Name)
      return Old;
  Name = keepForever(Name);
  return Known->push(create<Binary>(pathOf(Name, Start), Name, Start, End,
                                    Found.dlfo_link_map->l_addr));
}

const Binary *binaryAt(Address At) {
  if (const Binary *Loaded = loadedBinaryAt(At))
    return Loaded;
  for (size_t I = Known->size(); I--;)
    if (const Binary *Old = (*Known)[I]; Old->Start <= At && At < Old->End)
      return Old;
  return nullptr;
}

std::string_view executablePath() {
  const Binary *Executable = loadedBinaryAt(addressOf(_r_debug.r_map->l_ld));
  return Executable ? Executable->Path : program_invocation_name;
}

void rememberModules() {
  Vector<Address> Inside;
  dl_iterate_phdr(
      [](dl_phdr_info *Info, size_t, void *List) {
        for (const auto &Segment : std::span(Info->dlpi_phdr, Info->dlpi_phnum))
          if (Segment.p_type == PT_DYNAMIC)
            static_cast<Vector<Address> *>(List)->push(Info->dlpi_addr +
                                                       Segment.p_vaddr);
        return 0;
      },
      &Inside);
  exclusively([&] {
    for (const Address At : Inside)
      loadedBinaryAt(At);
  });
}

} // namespace racewindow

#include "report/Source.h"

#include "report/Identity.h"
#include "support/File.h"
#include "support/HashMap.h"
#include "support/Syscall.h"

#include <sys/stat.h>

namespace racewindow {
namespace {

struct SourceFile {
  Text Contents;
  Vector<std::string_view> Lines;
};

constinit Immortal<HashMap<SourceFile>> FilesByPathHash;

const SourceFile &load(std::string_view Path) {
  const uint64_t Key = hashText(Path);
  if (const SourceFile *Old = FilesByPathHash->find(Key))
    return *Old;
  SourceFile &File = (*FilesByPathHash)[Key];

  // Code that was compiled from a pipe names /dev/stdin as its source.
  Text Name;
  struct stat Status = {};
  rawSyscall(SYS_stat, (Name << Path).terminated(), &Status);
  if (!S_ISREG(Status.st_mode) || readFile(Name.terminated(), File.Contents))
    return File;

  constexpr size_t LongestLine = 300;
  for (std::string_view Rest = File.Contents.view(); !Rest.empty();) {
    std::string_view Line = takeFront(Rest, Rest.find('\n'));
    Rest = dropFront(Rest, Line.size() + 1);
    if (Line.ends_with('\r'))
      Line.remove_suffix(1);
    File.Lines.push(takeFront(Line, LongestLine));
  }
  return File;
}

} // namespace

Excerpt readSource(const SourceLocation &Place, uint32_t Context) {
  Excerpt Found;
  if (!Place.Line)
    return Found;
  const Vector<std::string_view> &Lines = load(Place.File).Lines;
  if (Place.Line > Lines.size())
    return Found;
  Found.FirstLine = Place.Line - std::min(Context, Place.Line - 1);
  const size_t LastLine = std::min<size_t>(Place.Line + Context, Lines.size());
  Found.Lines.append({&Lines[Found.FirstLine - 1], Lines.begin() + LastLine});
  return Found;
}

} // namespace racewindow

#include "report/Output.h"

#include "options/Options.h"
#include "support/Fatal.h"
#include "support/File.h"
#include "support/Syscall.h"

#include <cerrno>
#include <climits>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

namespace racewindow {
namespace {

int Stream = STDERR_FILENO;

// Absolute, or empty if not wanted.
constinit Immortal<Text> LogPrefix;
constinit Immortal<Text> JsonPath;

void createParents(std::string_view Path) {
  for (size_t End = 1; (End = Path.find('/', End)) != Path.npos; ++End) {
    Text Parent;
    rawSyscall(SYS_mkdir, (Parent << takeFront(Path, End)).terminated(), 0777);
  }
}

/// On failure, says so on standard error.
bool append(Text &Path, std::string_view Lines) {
  const int File = openForAppending(Path);
  if (File < 0) {
    Text Complaint;
    Complaint << "RaceWindow: cannot write to '" << Path.view()
              << "': " << describeError(-File) << '\n';
    writeAll(STDERR_FILENO, Complaint.view());
    return false;
  }
  // O_APPEND alone is not enough on a pipe, on NFS, or after a short write.
  rawSyscall(SYS_flock, File, LOCK_EX);
  writeAll(File, Lines);
  rawSyscall(SYS_flock, File, LOCK_UN);
  rawSyscall(SYS_close, File);
  return true;
}

} // namespace

void makeAbsolute(Text &Out, std::string_view Path) {
  if (!Path.starts_with('/')) {
    Vector<char> Folder;
    Folder.resize(PATH_MAX);
    if (rawSyscall(SYS_getcwd, Folder.data(), Folder.size()) > 0)
      Out << Folder.data() << '/';
  }
  Out << Path;
}

int openForAppending(Text &Path) {
  const auto Open = [&] {
    return rawSyscall(SYS_open, Path.terminated(),
                      O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
  };
  long File = Open();
  if (File == -ENOENT) {
    createParents(Path.view());
    File = Open();
  }
  return static_cast<int>(File);
}

void startOutput() {
  const std::string_view Log = options().LogPath ? options().LogPath : "stderr";
  if (Log == "stdout")
    Stream = STDOUT_FILENO;
  else if (Log != "stderr")
    makeAbsolute(*LogPrefix, Log);

  if (!options().Json)
    return;
  makeAbsolute(*JsonPath, options().Json);
  const int File = openForAppending(*JsonPath);
  if (File < 0)
    fatal({"json: cannot write to '", options().Json,
           "': ", describeError(-File)});
  rawSyscall(SYS_close, File);
}

bool wantsColor() {
  if (options().Color != ColorKind::Auto)
    return options().Color == ColorKind::Always;
  const char *Refusal = initialVariable("NO_COLOR");
  const char *Terminal = initialVariable("TERM");
  if ((Refusal && *Refusal) || !LogPrefix->empty() ||
      (Terminal && std::string_view(Terminal) == "dumb"))
    return false;
  termios Settings;
  return rawSyscall(SYS_ioctl, Stream, TCGETS, &Settings) == 0;
}

void writeReport(std::string_view Lines) {
  if (!LogPrefix->empty()) {
    Text Path;
    Path << LogPrefix->view() << '.';
    if (options().LogExeName)
      Path << baseName(program_invocation_name) << '.';
    Path << rawSyscall(SYS_getpid)
         << (options().LogSuffix ? options().LogSuffix : "");
    if (append(Path, Lines))
      return;
  }
  writeAll(Stream, Lines);
}

void writeJson(std::string_view Line) { append(*JsonPath, Line); }

} // namespace racewindow

#include "explore/Worker.h"

#include "Command.h"
#include "support/Fatal.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Errno.h"

#include <csignal>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace racewindow::tool {

static Error systemFailure(const Twine &What) {
  return failure("cannot " + What + ": " + sys::StrError());
}

static void closeDescriptor(int &Descriptor) {
  if (Descriptor >= 0)
    close(std::exchange(Descriptor, -1));
}

template <typename T> static void makeSet(std::vector<T> &Items) {
  sort(Items);
  Items.erase(llvm::unique(Items), Items.end());
}

Expected<std::unique_ptr<Worker>> Worker::create(const Target &Program,
                                                 Visibility Mode) {
  std::unique_ptr<Worker> New(new Worker(Program, Mode));
  New->Memory = memfd_create("racewindow-channel", MFD_CLOEXEC);
  New->Errors = memfd_create("racewindow-errors", MFD_CLOEXEC);
  if (New->Memory < 0 || New->Errors < 0 ||
      ftruncate(New->Memory, sizeof(SharedChannel)) != 0 ||
      fcntl(New->Errors, F_SETFL, O_APPEND) != 0)
    return systemFailure("make memory to share with the program");
  void *Mapped = mmap(nullptr, sizeof(SharedChannel), PROT_READ | PROT_WRITE,
                      MAP_SHARED, New->Memory, 0);
  if (Mapped == MAP_FAILED)
    return systemFailure("map memory to share with the program");
  New->Shared = static_cast<SharedChannel *>(Mapped);
  New->Shared->ToolVersion = ChannelVersion;
  return New;
}

Worker::~Worker() {
  stop();
  if (Shared)
    munmap(Shared, sizeof(SharedChannel));
  closeDescriptor(Memory);
  closeDescriptor(Errors);
}

void Worker::stop() {
  if (Process) {
    kill(Mode == Visibility::Debugged ? Process : -Process, SIGKILL);
    // As a subreaper, this process inherits the whole group.
    while (waitpid(-Process, nullptr, __WALL) > 0) {
    }
  }
  Process = 0;
  IsBusy = false;
  closeDescriptor(Socket);
}

Error Worker::start(Trial Next) {
  Current = std::move(Next);
  makeSet(Current.Points);
  makeSet(Current.Marks);
  Shared->Planned = Current.Planned;
  Shared->Constraints.assign(Current.Constraints);
  Shared->Weights.assign(Current.Weights);
  Shared->Marks.assign(Current.Marks);
  if (!Shared->Script.assign(Current.Script) ||
      !Shared->Points.assign(Current.Points))
    return failure("the schedule has too many steps or racing accesses");
  Shared->clearRun();
  if (ftruncate(Errors, 0) != 0)
    return systemFailure("drop the program's output");

  if (!Current.Planned.MayFork || !Process ||
      send(Socket, "", 1, MSG_NOSIGNAL) != 1) {
    stop();
    if (Error Bad = spawn())
      return Bad;
  }
  IsBusy = true;
  return Error::success();
}

Error Worker::spawn() {
  std::vector<std::string> Words = Program.commandLine();
  if (Mode == Visibility::Debugged)
    Words.insert(Words.begin(),
                 {"gdb", "-q", "-ex", "handle all nostop noprint pass", "-ex",
                  "run", "--args"});
  SmallVector<char *> Pointers;
  for (std::string &Word : Words)
    Pointers.push_back(Word.data());
  Pointers.push_back(nullptr);

  int Ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Ends) != 0)
    return systemFailure("make a socket");
  Shared->RuntimeVersion = 0;
  Shared->HasInstrumentedCode = false;
  Shared->Message[0] = '\0';
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t Child = fork();
  if (Child == 0)
    becomeProgram(Ends[1], Pointers.data());
  close(Ends[1]);
  Socket = Ends[0];
  if (Child < 0)
    return systemFailure("start a process");
  if (Mode != Visibility::Debugged)
    setpgid(Child, Child);
  Process = Child;
  return Error::success();
}

// Every run must read the same input, which only a file can give.
static void reopenInput() {
  struct stat Input = {};
  const bool IsFile =
      fstat(STDIN_FILENO, &Input) == 0 && S_ISREG(Input.st_mode);
  dup2(open(IsFile ? "/proc/self/fd/0" : "/dev/null", O_RDONLY | O_CLOEXEC),
       STDIN_FILENO);
}

// High numbers keep out of the program's way, and are the same in every run.
static std::string passOn(int Descriptor) {
  const long First = std::min(200L, sysconf(_SC_OPEN_MAX) - 2);
  return std::to_string(fcntl(Descriptor, F_DUPFD, First));
}

void Worker::becomeProgram(int ProgramSocket, char *const *Words) const {
  sigset_t None;
  sigemptyset(&None);
  sigprocmask(SIG_SETMASK, &None, nullptr);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  personality(personality(UINT32_MAX) | ADDR_NO_RANDOMIZE);
  if (Mode != Visibility::Debugged) {
    setpgid(0, 0);
    reopenInput();
    // A background group may still write reports to the terminal.
    signal(SIGTTOU, SIG_IGN);
  }
  if (Mode == Visibility::Hidden) {
    const rlimit NoCore = {0, 0};
    setrlimit(RLIMIT_CORE, &NoCore);
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
    dup2(Errors, STDERR_FILENO);
  }
  const std::string Value = passOn(Memory) + "," + passOn(ProgramSocket);
  setenv(ChannelVariable, Value.c_str(), 1);
  // OpenMP's runtime would otherwise spin where the scheduler cannot see it.
  setenv("KMP_BLOCKTIME", "0", 0);
  setenv("KMP_LOCK_KIND", "futex", 0);
  execvp(Words[0], Words);
  snprintf(Shared->Message, sizeof(Shared->Message), "cannot run '%s': %s",
           Words[0], sys::StrError().c_str());
  Shared->Outcome.Is = RunEnd::Refused;
  _exit(ErrorExitCode);
}

// The orphans of a run become this process's children, and a long search would
// otherwise use up all process ids.
std::optional<int> Worker::reap() const {
  const pid_t Which = Mode == Visibility::Debugged ? Process : -Process;
  int Status = 0;
  for (pid_t Ended; (Ended = waitpid(Which, &Status, WNOHANG)) > 0;)
    if (Ended == Process)
      return Status;
  return std::nullopt;
}

std::optional<int> Worker::takeStatus() {
  if (const std::optional<int> Ending = reap()) {
    if (Mode == Visibility::Debugged)
      Process = 0;
    stop();
    return Ending;
  }
  int Status = 0;
  const ssize_t Received = recv(Socket, &Status, sizeof(Status), MSG_DONTWAIT);
  if (Received == 0)
    closeDescriptor(Socket);
  return Received == sizeof(Status) ? std::optional(Status) : std::nullopt;
}

Expected<std::optional<Run>> Worker::collect() {
  const std::optional<int> Status = takeStatus();
  if (!Status)
    return std::nullopt;
  IsBusy = false;
  if (Error Bad = checkEnding(*Status))
    return Bad;
  const auto View = [](const auto &List) {
    return ArrayRef(List.view().data(), List.view().size());
  };
  return Run{Current,
             Shared->Outcome,
             *Status,
             View(Shared->Trace),
             View(Shared->Options),
             View(Shared->Accesses),
             View(Shared->Learned)};
}

Error Worker::checkEnding(int WaitStatus) const {
  if (Shared->RuntimeVersion && Shared->RuntimeVersion != ChannelVersion)
    return failure("'" + Program.path() +
                   "' uses the runtime of another version of RaceWindow");
  if (Shared->Outcome.Is == RunEnd::Refused)
    return failure(StringRef(Shared->Message, sizeof(Shared->Message))
                       .take_until([](char Byte) { return Byte == '\0'; }));
  if (WIFEXITED(WaitStatus) && WEXITSTATUS(WaitStatus) == ErrorExitCode) {
    const std::string Text = capturedErrors();
    const StringRef Cause = StringRef(Text).split("RaceWindow: error: ").second;
    if (!Cause.empty())
      return failure(Cause.trim());
  }
  return Shared->HasInstrumentedCode ? Error::success() : notInstrumented();
}

Error Worker::notInstrumented() const {
  const std::string Text = capturedErrors();
  return failure("'" + Program.path() +
                 "' is not instrumented; compile and link it with "
                 "racewindow-cc or racewindow-c++" +
                 (Text.empty() ? "" : ". It printed:\n") +
                 StringRef(Text).rtrim());
}

std::string Worker::capturedErrors() const {
  constexpr off_t Most = 2000;
  const off_t Size = lseek(Errors, 0, SEEK_END);
  std::string Text(Most, '\0');
  const ssize_t Read =
      pread(Errors, Text.data(), Most, std::max<off_t>(Size - Most, 0));
  Text.resize(std::max<ssize_t>(Read, 0));
  return Text;
}

} // namespace racewindow::tool

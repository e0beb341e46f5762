// Becomes part of each module that defines main. If the program was linked
// without the runtime, this starts it again with the runtime preloaded.
//
// It runs before libc is initialized, and the program may have instrumented
// functions with libc's names, so it calls nothing.
#include <elf.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/syscall.h>

#define WEAK __attribute__((weak))
typedef const char *Defaults(void);

extern void *__libc_stack_end;
extern long __racewindow_attach(unsigned Version) WEAK;
extern Defaults __tsan_default_options WEAK, __tsan_default_suppressions WEAK;
extern Defaults *__racewindow_default_options WEAK;
extern Defaults *__racewindow_default_suppressions WEAK;

/// The pass supplies it.
extern const char RuntimePath[];

/// The last variable of a restarted program. The one before it is LD_PRELOAD;
/// the loader obeys the last of that name, so the user's own stays as it is.
static const char Marker[] = "RACEWINDOW_RESTARTED=1";
static const char Preload[] = "LD_PRELOAD=";
static const char Descriptors[] = "/proc/self/fd/";

static long systemCall(long Number, long First, long Second, long Third) {
  __asm__ volatile("syscall"
                   : "+a"(Number)
                   : "D"(First), "S"(Second), "d"(Third)
                   : "rcx", "r11", "memory");
  return Number;
}

static size_t lengthOf(const char *Text) {
  size_t Length = 0;
  while (Text[Length])
    ++Length;
  return Length;
}

/// What follows the prefix, or null.
static const char *after(const char *Prefix, const char *Text) {
  while (*Prefix)
    if (*Prefix++ != *Text++)
      return NULL;
  return Text;
}

/// Returns the new end.
static char *append(char *End, const char *Text) {
  while ((*End = *Text++))
    ++End;
  return End;
}

static void print(const char *Text) {
  systemCall(SYS_write, 2, (long)Text, (long)lengthOf(Text));
}

static void stop(const char *Problem) {
  print("RaceWindow: ");
  print(Problem);
  print(RuntimePath);
  print(". Link with racewindow-cc, or put libracewindow.so in LD_PRELOAD.\n");
  systemCall(SYS_exit_group, 2, 0, 0);
}

/// LD_PRELOAD cannot hold a space or a colon, so such a path goes by a
/// descriptor.
static char *appendRuntime(char *End) {
  long File = systemCall(SYS_open, (long)RuntimePath, O_RDONLY, 0);
  if (File < 0)
    stop("cannot open the runtime, ");
  bool IsPlain = true;
  for (const char *Next = RuntimePath; *Next; ++Next)
    IsPlain &= *Next != ' ' && *Next != ':';
  if (IsPlain) {
    systemCall(SYS_close, File, 0, 0);
    return append(End, RuntimePath);
  }
  End = append(End, Descriptors);
  for (long Unit = 1000000000; Unit; Unit /= 10)
    if (File >= Unit || Unit == 1)
      *End++ = (char)('0' + (File / Unit % 10));
  return End;
}

static void undoRestart(char **Added) {
  const char *Digits = after(Descriptors, Added[0] + sizeof Preload - 1);
  long File = 0;
  for (const char *Next = Digits; Next && *Next != ':'; ++Next)
    File = (File * 10) + (*Next - '0');
  if (Digits)
    systemCall(SYS_close, File, 0, 0);
  Added[0] = NULL;
}

static void execute(char **Arguments, char **Environment,
                    const Elf64_auxv_t *Auxiliary) {
  long Named = 0;
  bool IsLoaderTheProgram = false;
  for (; Auxiliary->a_type != AT_NULL; ++Auxiliary) {
    if (Auxiliary->a_type == AT_EXECFN)
      Named = (long)Auxiliary->a_un.a_val;
    if (Auxiliary->a_type == AT_BASE)
      IsLoaderTheProgram = Auxiliary->a_un.a_val == 0;
  }
  char Path[PATH_MAX];
  long Length = systemCall(SYS_readlink, (long)"/proc/self/exe", (long)Path,
                           PATH_MAX - 1);
  if (Length > 0 && !IsLoaderTheProgram) {
    Path[Length] = 0;
    systemCall(SYS_execve, (long)Path, (long)Arguments, (long)Environment);
  }
  systemCall(SYS_execve, Named, (long)Arguments, (long)Environment);
}

static void restart(char **Arguments, char **Environment, size_t Count) {
  char *Extended[Count + 3];
  const char *UserPreload = "";
  for (size_t Index = 0; Index < Count; ++Index) {
    Extended[Index] = Environment[Index];
    const char *Value = after(Preload, Environment[Index]);
    UserPreload = Value ? Value : UserPreload;
  }
  char Setting[sizeof Preload + PATH_MAX + lengthOf(UserPreload) + 1];
  append(append(appendRuntime(append(Setting, Preload)), ":"), UserPreload);
  Extended[Count] = Setting;
  Extended[Count + 1] = (char *)Marker;
  Extended[Count + 2] = NULL;

  // Removing a variable leaves extra nulls before the auxiliary vector.
  char **End = Environment + Count;
  while (!*End)
    ++End;
  execute(Arguments, Extended, (const Elf64_auxv_t *)End);
  stop("cannot restart the program with ");
}

static void handOver(Defaults **To, Defaults *Own) {
  if (To && Own)
    *To = Own;
}

/// Exported, for an instrumented library's constructor may run before ours.
WEAK void __racewindow_launch(void) {
  const long *ArgumentCount = __libc_stack_end;
  char **Arguments = (char **)(ArgumentCount + 1);
  char **Environment = Arguments + *ArgumentCount + 1;
  size_t Count = 0;
  while (Environment[Count])
    ++Count;
  bool IsRestarted = Count >= 2 && after(Marker, Environment[Count - 1]) &&
                     after(Preload, Environment[Count - 2]);
  if (!__racewindow_attach && IsRestarted)
    stop("the loader did not preload ");
  else if (!__racewindow_attach)
    restart(Arguments, Environment, Count);
  else if (IsRestarted)
    undoRestart(Environment + Count - 2);
  handOver(&__racewindow_default_options, __tsan_default_options);
  handOver(&__racewindow_default_suppressions, __tsan_default_suppressions);
}

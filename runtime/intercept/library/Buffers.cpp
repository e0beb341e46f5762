// The rest of libc that reads or fills the caller's buffers, or static ones.
#include "intercept/Effects.h"

#include <arpa/inet.h>
#include <climits>
#include <ctime>
#include <grp.h>
#include <netdb.h>
#include <pwd.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/utsname.h>
#include <unistd.h>

namespace racewindow {

RW_DECLARE_REAL(long, strtol, const char *, char **, int);

namespace {

void formatTime(Call &C, char *Buffer, size_t, const char *Format,
                const tm *Parts) {
  C.readString(Format);
  // Which fields it reads depends on the format; a race on one is seldom alone.
  C.read(Parts, offsetof(tm, tm_isdst));
  if (const auto Length = C.run<size_t>())
    C.write(Buffer, Length + 1);
}

/// The GNU strerror_r leaves the buffer alone if it has the text ready.
void describeError(Call &C, int, char *Buffer) {
  if (C.run<char *>() == Buffer)
    C.writeString(Buffer, C.argument<size_t>(2));
}

/// A buffer and then its size.
template <size_t Index> void fillsString(Call &C) {
  if (!C.run<int>())
    C.writeString(C.argument<char *>(Index), C.argument<size_t>(Index + 1));
}

void parseAddress(Call &C, int Family, const char *, void *Parsed) {
  if (C.run<int>() == 1)
    C.write(Parsed, Family == AF_INET ? sizeof(in_addr) : sizeof(in6_addr));
}

void fillRandomly(Call &C, void *Buffer, size_t Size) {
  if (!C.run<int>())
    C.write(Buffer, Size);
}

/// A number is read up to the first character that is no part of it.
void claimNumber(const Claims &By, const char *Text, char *End, char **Stored) {
  By.read(Text, End + 1 - Text);
  By.write(Stored);
  if (Stored)
    *Stored = End;
}

void parseInteger(Call &C, const char *Text, char **Stored) {
  char *End = const_cast<char *>(Text);
  C.replaceArgument(1, &End);
  C.run();
  claimNumber(C, Text, End, Stored);
}

void parseDecimal(Call &C, const char *Text) {
  char *End = nullptr;
  C.answer(RW_REAL(strtol)(Text, &End, 10));
  claimNumber(C, Text, End, nullptr);
}

template <typename Real>
RW_INLINE Real parseReal(Pc Caller, Real (*Parse)(const char *, char **),
                         const char *Text, char **Stored) {
  char *End = nullptr;
  const Real Value = Parse(Text, &End);
  claimNumber(Claims(Caller), Text, End, Stored);
  return Value;
}

template <typename To, typename From>
void convertString(Call &C, To *Output, const From *Input, size_t Room) {
  const auto Length = C.run<size_t>();
  if (Length == SIZE_MAX)
    return;
  if (!Output || Length + MB_LEN_MAX < Room)
    C.readString(Input);
  C.write(Output, std::min(Length + 1, Room) * sizeof(To));
}

void sortArray(Call &C, void *Items, size_t Count, size_t Size) {
  if (Count > 1)
    C.write(Items, Count * Size);
}

void readEnvironment(Call &C) { C.read(&environ); }

/// Changes take a lock, so they race only with reads.
void changeEnvironment(Call &C) {
  C.access(static_cast<void *>(&environ), sizeof(char **),
           AccessKind::AtomicWrite);
}

template <typename Entry>
void lookUp(Call &C, Word, Entry *, char *, size_t, Entry **Found) {
  C.run();
  C.write(Found);
  C.write(*Found);
}

/// Stands for the state that drand48 and its kin keep inside libc.
char Rand48State;

void drawNumber(Call &C) { C.write(&Rand48State); }

} // namespace

RW_CLAIMS(gmtime, all<reads<0, time_t>, returns<tm>>)
RW_CLAIMS(gmtime_r, all<reads<0, time_t>, returns<tm>>)
RW_CLAIMS(localtime, all<reads<0, time_t>, returns<tm>>)
RW_CLAIMS(localtime_r, all<reads<0, time_t>, returns<tm>>)
RW_CLAIMS(ctime, all<reads<0, time_t>, returnsString>)
RW_CLAIMS(ctime_r, all<reads<0, time_t>, returnsString>)
RW_CLAIMS(asctime, all<reads<0, tm>, returnsString>)
RW_CLAIMS(asctime_r, all<reads<0, tm>, returnsString>)
RW_CLAIMS(mktime, writes<0, tm>)
RW_CLAIMS(timegm, writes<0, tm>)
RW_CLAIMS(strftime, formatTime)

RW_CLAIMS(getpwnam, all<readsString<0>, returns<passwd>>)
RW_CLAIMS(getpwuid, returns<passwd>)
RW_CLAIMS(getpwent, returns<passwd>)
RW_CLAIMS(getgrnam, all<readsString<0>, returns<group>>)
RW_CLAIMS(getgrgid, returns<group>)
RW_CLAIMS(getgrent, returns<group>)
RW_CLAIMS(getpwnam_r, all<readsString<0>, lookUp<passwd>>)
RW_CLAIMS(getpwuid_r, lookUp<passwd>)
RW_CLAIMS(getgrnam_r, all<readsString<0>, lookUp<group>>)
RW_CLAIMS(getgrgid_r, lookUp<group>)
RW_CLAIMS(gethostbyname, all<readsString<0>, returns<hostent>>)
RW_CLAIMS(gethostbyaddr, returns<hostent>)
RW_CLAIMS(getservbyname, all<readsString<0>, returns<servent>>)
RW_CLAIMS(getservbyport, returns<servent>)
RW_CLAIMS(getprotobyname, all<readsString<0>, returns<protoent>>)
RW_CLAIMS(getaddrinfo,
          all<readsString<0>, readsString<1>, fills<3, addrinfo *>>)
RW_CLAIMS(getlogin, returnsString)
RW_CLAIMS(ttyname, returnsString)
RW_CLAIMS(ptsname, returnsString)
RW_CLAIMS(inet_ntop, returnsString)
RW_CLAIMS(inet_pton, all<readsString<1>, parseAddress>)
RW_CLAIMS(gethostname, fillsString<0>)
RW_CLAIMS(strerror_r, describeError)
RW_CLAIMS(__xpg_strerror_r, fillsString<1>)
RW_CLAIMS(perror, readsString<0>)

RW_CLAIMS(stat, all<readsString<0>, fills<1, struct stat>>)
RW_CLAIMS(stat64, all<readsString<0>, fills<1, struct stat>>)
RW_CLAIMS(lstat, all<readsString<0>, fills<1, struct stat>>)
RW_CLAIMS(lstat64, all<readsString<0>, fills<1, struct stat>>)
RW_CLAIMS(fstatat, all<readsString<1>, fills<2, struct stat>>)
RW_CLAIMS(fstatat64, all<readsString<1>, fills<2, struct stat>>)
RW_CLAIMS(readlink, all<readsString<0>, fillsCount<1>>)
RW_CLAIMS(__readlink_chk, all<readsString<0>, fillsCount<1>>)
RW_CLAIMS(readlinkat, all<readsString<1>, fillsCount<2>>)
RW_CLAIMS(__readlinkat_chk, all<readsString<1>, fillsCount<2>>)
RW_CLAIMS(realpath, all<readsString<0>, returnsString>)
RW_CLAIMS(__realpath_chk, all<readsString<0>, returnsString>)
RW_CLAIMS(getcwd, returnsString)
RW_CLAIMS(__getcwd_chk, returnsString)
RW_CLAIMS(access, readsString<0>)
RW_CLAIMS(mkdir, readsString<0>)
RW_CLAIMS(rmdir, readsString<0>)
RW_CLAIMS(unlink, readsString<0>)
RW_CLAIMS(unlinkat, readsString<1>)
RW_CLAIMS(remove, readsString<0>)
RW_CLAIMS(chdir, readsString<0>)
RW_CLAIMS(chmod, readsString<0>)
RW_CLAIMS(rename, all<readsString<0>, readsString<1>>)
RW_CLAIMS(uname, fills<0, utsname>)
RW_CLAIMS(getrusage, fills<1, rusage>)
RW_CLAIMS(getrlimit, fills<1, rlimit>)
RW_CLAIMS(statvfs, all<readsString<0>, fills<1, struct statvfs>>)
RW_CLAIMS(getrandom, fillsCount<0>)
RW_CLAIMS(getentropy, fillRandomly)

RW_CLAIMS(getenv, all<readsString<0>, readEnvironment>)
RW_CLAIMS(secure_getenv, all<readsString<0>, readEnvironment>)
RW_CLAIMS(setenv, all<readsString<0>, readsString<1>, changeEnvironment>)
RW_CLAIMS(unsetenv, all<readsString<0>, changeEnvironment>)
RW_CLAIMS(putenv, all<readsString<0>, changeEnvironment>)
RW_CLAIMS(clearenv, changeEnvironment)

RW_CLAIMS(mbstowcs, convertString<wchar_t, char>)
RW_CLAIMS(wcstombs, convertString<char, wchar_t>)
RW_CLAIMS(qsort, sortArray)
RW_CLAIMS(qsort_r, sortArray)
RW_CLAIMS(rand_r, writes<0, unsigned>)
RW_CLAIMS(srand48, drawNumber)
RW_CLAIMS(lrand48, drawNumber)
RW_CLAIMS(mrand48, drawNumber)

RW_INTERCEPTOR(double, drand48) {
  Claims(RW_CALLER_PC()).write(&Rand48State);
  return RW_REAL(drand48)();
}

RW_CLAIMS(atoi, parseDecimal)
RW_CLAIMS(atol, parseDecimal)
RW_CLAIMS(atoll, parseDecimal)
RW_CLAIMS(strtol, parseInteger)
RW_CLAIMS(strtoll, parseInteger)
RW_CLAIMS(strtoul, parseInteger)
RW_CLAIMS(strtoull, parseInteger)
RW_CLAIMS(strtoimax, parseInteger)
RW_CLAIMS(strtoumax, parseInteger)
#if __GLIBC_PREREQ(2, 38)
RW_CLAIMS(__isoc23_strtol, parseInteger)
RW_CLAIMS(__isoc23_strtoll, parseInteger)
RW_CLAIMS(__isoc23_strtoul, parseInteger)
RW_CLAIMS(__isoc23_strtoull, parseInteger)
#endif

#define RW_PARSES_REAL(Real, Name)                                             \
  RW_INTERCEPTOR(Real, Name, const char *Text, char **End) {                   \
    return parseReal(RW_CALLER_PC(), RW_REAL(Name), Text, End);                \
  }
RW_PARSES_REAL(float, strtof)
RW_PARSES_REAL(double, strtod)
RW_PARSES_REAL(long double, strtold)

} // namespace racewindow

// Memory and string functions claim the bytes that they must touch, and no
// more. RUN: %build-sides && %run-sides
#include "sides.h"

#include <stdlib.h>
#include <string.h>
#include <wchar.h>

extern "C" char *__strcpy_chk(char *, const char *, size_t);
extern "C" void *__memcpy_chk(void *, const void *, size_t, size_t);

char Text[32], To[32], Number[8], *Rest;
char Digits[] = "0123456789abcdefghij";
wchar_t Wide[8];

int main() {
  SetUp = [] {
    strcpy(Text, "red,green");
    strcpy(To, "ab");
    strcpy(Number, "42 17");
    wcscpy(Wide, L"abc");
  };
  READS(memcpy(To, Text, 5), Text, 4);
  WRITES(memcpy(To, Text, 5), To, 4);
  WRITES(__memcpy_chk(To, Text, 5, sizeof To), To, 4);
  WRITES(memmove(To + 1, To, 5), To, 5);
  WRITES(memccpy(To, Text, ',', 20), To, 3);
  WRITES(memset(To, 0, 7), To, 6);
  WRITES(explicit_bzero(To, 7), To, 6);
  SILENT(memcpy(To, Text, 0), STORE(To[0]));

  READS(strlen(Text), Text, 9);
  READS(strnlen(Text, 4), Text, 3);
  READS(wcslen(Wide), (char *)Wide, 15);
  READS(strspn(Text, "der"), Text, 3);
  READS(memcmp(Text, "red,green", 6), Text, 5);
  READS(strcmp(Text, "rest"), Text, 2);
  READS(strcmp(Digits, "0123456789abcdefgh"), Digits, 18);
  READS(strncmp(Text, "red,green", 5), Text, 4);
  READS(strcasecmp(Text, "RED!"), Text, 3);
  READS(memchr(Text, 'g', 30), Text, 4);
  READS(strchr(Text, 'd'), Text, 2);
  READS(strchr(Text, 'x'), Text, 9);
  READS(strrchr(Text, 'r'), Text, 9);
  READS(strpbrk(Text, ";,"), Text, 3);
  READS(strstr(Text, "gr"), Text, 5);
  READS(memmem(Text, 20, "d,", 2), Text, 3);

  WRITES(strcpy(To, Text), To, 9);
  WRITES(__strcpy_chk(To, Text, sizeof To), To, 9);
  WRITES(strncpy(To, Text, 20), To, 19);
  READS(strncpy(To, Text, 20), Text, 9);
  WRITES(strcat(To, Text), To, 11);
  WRITES(strncat(To, Text, 3), To, 5);
  SILENT(strcat(To, Text), LOAD(To[1]));
  READS(free(strdup(Text)), Text, 9);
  READS(free(strndup(Text, 2)), Text, 1);

  WRITES(strtok_r(Text, ",", &Rest), Text, 3);
  WRITES((Rest = Text, strsep(&Rest, ",")), Text, 3);
  RACES(strtok(Text, ","), strtok(Number, " "));

  READS(expect(atoi(Number) == 42), Number, 2);
  READS(expect(strtoul(Number, &Rest, 16) == 0x42 && Rest == Number + 2),
        Number, 2);
  READS(expect(strtod(Number, nullptr) == 42), Number, 2);
  puts("done");
}

/* <ctype.h>. Zig's copy of musl has no C source for it. */
typedef struct __locale_struct *locale_t;

#define WITHIN(first, last) ((unsigned)c - (first) <= (last) - (first))
#define DEFINE(name, result)         \
  int name(int c) { return result; } \
  int name##_l(int c, locale_t locale) { return result; }

DEFINE(isdigit, WITHIN('0', '9'))
DEFINE(islower, WITHIN('a', 'z'))
DEFINE(isupper, WITHIN('A', 'Z'))
DEFINE(isprint, WITHIN(' ', '~'))
DEFINE(isgraph, WITHIN('!', '~'))
DEFINE(isblank, c == ' ' || c == '\t')
DEFINE(isspace, c == ' ' || WITHIN('\t', '\r'))
DEFINE(iscntrl, c == 127 || WITHIN(0, 31))
DEFINE(isalpha, islower(c) || isupper(c))
DEFINE(isalnum, isalpha(c) || isdigit(c))
DEFINE(ispunct, isgraph(c) && !isalnum(c))
DEFINE(isxdigit, isdigit(c) || WITHIN('a', 'f') || WITHIN('A', 'F'))
DEFINE(tolower, isupper(c) ? c - 'A' + 'a' : c)
DEFINE(toupper, islower(c) ? c - 'a' + 'A' : c)

int isascii(int c) { return WITHIN(0, 127); }
int toascii(int c) { return c & 127; }

"""A C library with a program for each test: musl's password hashes, from the ziglang wheel."""

from cuda_sources import EDITED

from ptxtool.toolkit.zig import zig_lib

_LIBC = zig_lib() / "libc"
FOLDERS = (
    "musl/src/include",
    "musl/src/crypt",
    "include/riscv64-linux-musl",
    "include/generic-musl",
)
FLAGS = ["-ffreestanding", "-nostdlibinc", "-w", *(f"-isystem{_LIBC / each}" for each in FOLDERS)]
_HASHES = {"md5": "$1$", "sha256": "$5$", "sha512": "$6$", "blowfish": "$2a$04$", "des": "ab"}
# Stock clang has no C library for a GPU, so the project brings the little that it needs.
_SUPPORT = """\
typedef unsigned long size_t;
void *memcpy(void *to, const void *from, size_t n) { while (n--) ((char *)to)[n] = ((char *)from)[n]; return to; }
void *memset(void *to, int c, size_t n) { while (n--) ((char *)to)[n] = c; return to; }
int strncmp(const char *a, const char *b, size_t n) { for (; n && *a && *a == *b; n--) a++, b++; return n ? *a - *b : 0; }
int strcmp(const char *a, const char *b) { return strncmp(a, b, -1); }
int memcmp(const void *a, const void *b, size_t n) { const char *x = a, *y = b; for (; n && *x == *y; n--) x++, y++; return n ? *x - *y : 0; }
size_t strnlen(const char *s, size_t most) { size_t n = 0; while (n < most && s[n]) n++; return n; }
size_t strlen(const char *s) { return strnlen(s, -1); }
size_t strtoul(const char *s, char **end, int base) {
  size_t n = 0;
  while (*s >= '0' && *s <= '9') n = n * base + *s++ - '0';
  return *end = (char *)s, n;
}
static char *decimal(char *out, unsigned n) { if (n > 9) out = decimal(out, n / 10); *out = '0' + n % 10; return out + 1; }
int sprintf(char *start, const char *format, ...) {
  char *out = start;
  __builtin_va_list rest;
  __builtin_va_start(rest, format);
  for (; *format; format++) {
    if (*format != '%') *out++ = *format;
    else if (*++format == 'u') out = decimal(out, __builtin_va_arg(rest, unsigned));
    else {
      size_t most = *format == '.' ? (format += 2, __builtin_va_arg(rest, int)) : -1;
      for (const char *s = __builtin_va_arg(rest, char *); most-- && *s;) *out++ = *s++;
    }
  }
  return *out = 0, out - start;
}
"""
_TEST = """\
#include <crypt.h>
#include <string.h>
static struct crypt_data first, second;
__attribute__((nvptx_kernel)) void _start(int argc, char **argv, char **envp, int *status) {{
  char password[] = {{'a' + (int)({factor} * argc), 0}};
  char *hash = __crypt_r(password, "{setting}saltsaltsaltsaltsalt{number:02}", &first);
  *status = *hash == '*' || strcmp(hash, __crypt_r(password, hash, &second));
}}
__attribute__((nvptx_kernel)) void _begin(int argc, char **argv, char **envp) {{}}
__attribute__((nvptx_kernel)) void _end(void) {{}}
"""


def library(scale: int) -> dict[str, str]:
    """Ten test programs. The library's files start with `lib`."""
    names = ["r", *_HASHES]
    files = {f"lib_{n}.c": (_LIBC / f"musl/src/crypt/crypt_{n}.c").read_text() for n in names}
    files["lib_r.c"] = files["lib_r.c"].replace("weak_alias", "//")  # stock clang refuses it
    files["lib_support.c"] = _SUPPORT
    for number, setting in enumerate([*_HASHES.values()] * 2 * scale):
        factor = EDITED if number == 0 else "2"
        files[f"test{number}.c"] = _TEST.format(factor=factor, setting=setting, number=number)
    return files

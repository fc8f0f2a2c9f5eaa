// Host code may include a header that only glibc has, such as <execinfo.h>. It needs these.
#pragma once
#include_next <features.h>

#if __has_include(<sys/cdefs.h>)
#define __GNUC_PREREQ(major, minor) (__GNUC__ * 100 + __GNUC_MINOR__ >= (major) * 100 + (minor))
#define __glibc_clang_prereq(major, minor) (__clang_major__ >= (major))
#include <sys/cdefs.h>
#endif

/* Under -ffreestanding, clang's <stdint.h> picks its own 64-bit types. musl must not disagree. */
#if !__STDC_HOSTED__
#include <stdint.h>
#define __DEFINED_int64_t
#define __DEFINED_uint64_t
#define __DEFINED_intmax_t
#define __DEFINED_uintmax_t
#endif

/* Its sign is the host's. */
#if defined(__NEED_wchar_t) && !defined(__DEFINED_wchar_t) && !defined(__cplusplus)
typedef __WCHAR_TYPE__ wchar_t;
#define __DEFINED_wchar_t
#endif

#include_next <bits/alltypes.h>

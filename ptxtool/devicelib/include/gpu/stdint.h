/* Under -ffreestanding clang defines the fast types itself, and narrower than the host has them. */
#pragma once

#if __STDC_HOSTED__
#include_next <stdint.h>
#else
#define int_fast16_t __ptx_narrow_int_fast16_t
#define int_fast32_t __ptx_narrow_int_fast32_t
#define uint_fast16_t __ptx_narrow_uint_fast16_t
#define uint_fast32_t __ptx_narrow_uint_fast32_t
#include_next <stdint.h>
#undef int_fast16_t
#undef int_fast32_t
#undef uint_fast16_t
#undef uint_fast32_t
#undef INT_FAST16_MIN
#undef INT_FAST32_MIN
#undef INT_FAST16_MAX
#undef INT_FAST32_MAX
#undef UINT_FAST16_MAX
#undef UINT_FAST32_MAX
#include "__ptxtool_fast_types.h"
#endif

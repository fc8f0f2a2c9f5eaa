// __nv_bfloat16 and __nv_bfloat162.
#pragma once
#pragma clang system_header

#include "__ptxtool/narrow_float.h"

__PTX_NARROW_FLOAT(__nv_bfloat16, __nv_bfloat162, __bf16, bfloat16, bfloat162)
typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

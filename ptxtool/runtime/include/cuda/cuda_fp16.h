// __half and __half2.
#pragma once
#pragma clang system_header

#include "__ptxtool/narrow_float.h"

__PTX_NARROW_FLOAT(__half, __half2, _Float16, half, half2)
typedef __half half;
typedef __half2 half2;

// CUDA C++ for device code, as far as it needs no C library.
#pragma once
#pragma clang system_header

#include "qualifiers.h"
#include "vectors.h"
#include "threads.h"
#include "warp.h"
#include "intrinsics.h"
#include "atomics.h"
#include "math.h"
#include "launch.h"

#ifndef _STDIO_H
extern "C" __device__ int printf(const char *, ...);
#endif

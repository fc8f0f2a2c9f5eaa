#pragma once
#include_next <math.h>

/* libdevice sets neither errno nor exception flags. */
#undef math_errhandling
#define math_errhandling 0

#pragma once

/* The symbol vprintf is the driver's, whose formats and result are not C's. */
#ifndef __CUDA__
#pragma redefine_extname vprintf __ptxtool_vprintf
#endif

#include_next <stdio.h>

#ifdef __CUDA__ /* for host code, which may name any of them */
#include_next <bits/fenv.h>
#else
/* A GPU has no exception flags, and each instruction names its own rounding. */
#define FE_ALL_EXCEPT 0
#define FE_TONEAREST 0
#define FE_DFL_ENV ((const fenv_t *)-1)

typedef unsigned fexcept_t;
typedef unsigned fenv_t;
#endif

/* <fenv.h> where there are no exception flags and rounding is always to nearest. */
#include <fenv.h>

int fegetround(void) { return FE_TONEAREST; }
int fesetround(int mode) { return mode != FE_TONEAREST; }
int __flt_rounds(void) { return 1; }

int feclearexcept(int exceptions) { return 0; }
int feraiseexcept(int exceptions) { return exceptions != 0; }
int fetestexcept(int exceptions) { return 0; }
int fegetexceptflag(fexcept_t *flags, int exceptions) { return *flags = 0; }
int fesetexceptflag(const fexcept_t *flags, int exceptions) { return 0; }

int fegetenv(fenv_t *environment) { return *environment = 0; }
int feholdexcept(fenv_t *environment) { return *environment = 0; }
int fesetenv(const fenv_t *environment) { return 0; }
int feupdateenv(const fenv_t *environment) { return 0; }

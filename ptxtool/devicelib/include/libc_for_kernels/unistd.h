// <stdio.h> has declared ctermid for kernels too, and the host may not repeat it.
#define ctermid __ptx_ctermid_again
#include_next <unistd.h>
#undef ctermid

/* A module has only the GPU's timer. host/clock.c takes over in a program. */
long __ptxtool_real_time(void) { return __nvvm_read_ptx_sreg_globaltimer(); }

#if defined __NVPTX__ == defined HOST_FLAG || !defined SOURCE_PROPERTY
#error wrong flags
#endif

#ifdef __NVPTX__
int shared(void) { return 5000005; }
#else
int shared(void) { return 1; }
#endif

#if defined __NVPTX__ == defined HOST_FLAG
#error wrong flags
#endif

#ifdef __NVPTX__
int interface(void) { return 6000006; }
#else
int interface(void) { return 1; }
#endif

int host_support(void) { return 0; }

__attribute__((nvptx_kernel)) void tiny(int *out) { *out = 1; }

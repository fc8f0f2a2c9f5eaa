// Ends what __ptxtool_both_sides.h began.
#pragma clang force_cuda_host_device end
#undef abs
#undef free
#undef labs
#undef llabs
#undef malloc
#undef memcpy
#undef memset
#undef printf

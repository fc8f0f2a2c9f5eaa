#include <__ptxtool_both_sides.h>
#include_next <mm_malloc.h>
#include <__ptxtool_host_again.h>

#include <__ptxtool_both_sides.h>
#include_next <malloc.h>
#include <__ptxtool_host_again.h>

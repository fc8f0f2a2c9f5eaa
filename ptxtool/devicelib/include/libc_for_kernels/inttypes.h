#include <__ptxtool_both_sides.h>
#include_next <inttypes.h>
#include <__ptxtool_host_again.h>

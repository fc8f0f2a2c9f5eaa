#include <__ptxtool_both_sides.h>
#include_next <sys/un.h>
#include <__ptxtool_host_again.h>

// This header's what() becomes a device function, which may not override the host's.
#pragma push_macro("override")
#define override
#include_next <__filesystem/filesystem_error.h>
#pragma pop_macro("override")

#include "host.h"

long __ptxtool_real_time(void) {
  return __ptxtool_is_served() ? HOST(TIME) : __nvvm_read_ptx_sreg_globaltimer();
}

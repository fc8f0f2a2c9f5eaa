#include <string.h>

#include "check.h"

TEST {
  CHECK(strlen("") == 0);
  CHECK(strlen("four\0more") == 4);
  return 0;
}

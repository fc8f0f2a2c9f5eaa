#include <stdlib.h>

#include "check.h"

TEST {
  CHECK(atoi(" +42 apples") == 42);
  CHECK(atoi("-2147483648") == -2147483647 - 1);
  CHECK(atoi("none") == 0);
  return 0;
}

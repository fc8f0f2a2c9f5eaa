#include <stdio.h>

#include "check.h"

TEST {
  CHECK(puts("100% of a line") >= 0);
  return 0;
}

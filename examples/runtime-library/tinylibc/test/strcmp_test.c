#include <string.h>

#include "check.h"

TEST {
  CHECK(strcmp("same", "same") == 0);
  CHECK(strcmp("short", "shorter") < 0);
  CHECK(strcmp("\xff", "a") > 0);
  CHECK(strcoll("a", "b") < 0);
  return 0;
}

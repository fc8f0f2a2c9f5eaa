#include <string.h>

#include "check.h"

TEST {
  char text[] = ".....";
  CHECK(memset(text + 1, 256 + 'x', 3) == text + 1);
  CHECK(strcmp(text, ".xxx.") == 0);
  return 0;
}

#include <string.h>

#include "check.h"

TEST {
  char text[] = "......";
  CHECK(memcpy(text + 1, "copy!", 4) == text + 1);
  CHECK(strcmp(text, ".copy.") == 0);
  return 0;
}

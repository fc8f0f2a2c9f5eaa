#include <span>

#include "ported.h"
#include "table.h"

int main(int argc, char **argv) {
  std::span arguments(argv, argc);
  return !(arguments.size() == 3 && *arguments[1] == 0 && diagonal(arguments[2]) == SIDE);
}

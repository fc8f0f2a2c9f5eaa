#include <stdio.h>

int main(void) {
  printf("printed");
  return 7;
}

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv, char **envp) {
  int total = 0;
  for (int i = 1; i < argc; i++) total += atoi(argv[i]);
  return puts(total == 42 ? "the answer" : "something else");
}

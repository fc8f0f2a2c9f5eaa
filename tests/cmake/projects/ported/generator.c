#include <stdio.h>

int main(void) { puts("#define SIDE 5"); }

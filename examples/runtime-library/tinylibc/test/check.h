#pragma once

#include <stdio.h>

#define TEST int main(int argc, char **argv, char **envp)
#define CHECK(condition) \
  if (!(condition)) return puts("failed: " #condition), 1

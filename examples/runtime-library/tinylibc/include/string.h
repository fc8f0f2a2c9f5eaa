#pragma once

#include <stddef.h>

void *memcpy(void *restrict to, const void *restrict from, size_t size);
void *memset(void *to, int value, size_t size);
int strcmp(const char *left, const char *right);
int strcoll(const char *left, const char *right);
size_t strlen(const char *text);

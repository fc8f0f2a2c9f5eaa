#include <stdio.h>

/* The driver's one way to print. Its arguments lie in a buffer. */
int vprintf(const char *format, void *arguments);

int puts(const char *text) { return vprintf("%s\n", &text) < 0 ? -1 : 0; }

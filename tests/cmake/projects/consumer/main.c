#include <stdio.h>

#include "theirs_image.h"

int main(void) { printf("%zu", theirs_image_size); }

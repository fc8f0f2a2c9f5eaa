#include <stdint.h>
#include <stdio.h>

#include "kernels_image.h"

int generated(void), shared(void), interface(void), text_is_terminated(void);

/* Given a path, writes the embedded image there. */
int main(int argc, char **argv) {
  if (argc > 1) fwrite(kernels_image, 1, kernels_image_size, fopen(argv[1], "wb"));
  return !(generated() == 4000004 && shared() == 1 && interface() == 1 && text_is_terminated() &&
           (uintptr_t)kernels_image % 8 == 0);
}

#include <cstring>

#include "text_kernel_image.h"

extern "C" int text_is_terminated() {
  return std::strlen(reinterpret_cast<const char *>(text_kernel_image)) == text_kernel_image_size;
}

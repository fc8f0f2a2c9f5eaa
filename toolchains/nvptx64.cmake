# Cross-compile a CMake project for NVIDIA GPUs. docs/cross-compiling.md is the guide.
#
#   cmake -B build --toolchain "$(ptxtool config --toolchain-file)"
#
# pip installs copies of this file beside the package's entry files, so it only leads on.
if(CMAKE_VERSION VERSION_LESS 3.25)
  message(FATAL_ERROR "PyPTX needs CMake 3.25 or newer, such as the one pip installed.")
endif()

get_filename_component(PyPTX_DIR "${CMAKE_CURRENT_LIST_DIR}/../cmake" ABSOLUTE)
include("${PyPTX_DIR}/PyPTXLocate.cmake")
include("${_PyPTX_MODULE_DIR}/private/Toolchain.cmake")

# Where find_package(PyPTX) starts. pip installs copies of this file where CMake looks, so it only
# leads on to PyPTX.cmake.
if(CMAKE_VERSION VERSION_LESS 3.25)
  set(PyPTX_FOUND FALSE)
  set(PyPTX_NOT_FOUND_MESSAGE "PyPTX needs CMake 3.25 or newer, such as the one pip installed.")
  return()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/PyPTXLocate.cmake")
include("${_PyPTX_MODULE_DIR}/PyPTX.cmake")

# The body of toolchains/nvptx64.cmake. CMake reads it again for each try_compile.
cmake_policy(VERSION 3.25...4.5)

set(CMAKE_SYSTEM_NAME NVPTX)
set(CMAKE_SYSTEM_PROCESSOR nvptx64)
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH _PyPTX_platform_root)
list(APPEND CMAKE_MODULE_PATH "${_PyPTX_platform_root}")
list(REMOVE_DUPLICATES CMAKE_MODULE_PATH)
unset(_PyPTX_platform_root)
include("${CMAKE_CURRENT_LIST_DIR}/Core.cmake")

block(PROPAGATE CMAKE_C_COMPILER CMAKE_CXX_COMPILER CMAKE_CROSSCOMPILING_EMULATOR)
  _pyptx_load_tools()
  set(CMAKE_C_COMPILER "${_PyPTX_CLANG}")
  set(CMAKE_CXX_COMPILER "${_PyPTX_CLANG}")
  set(CMAKE_AR "${_PyPTX_AR}" CACHE FILEPATH "The archiver" FORCE)
  set(CMAKE_RANLIB "${_PyPTX_RANLIB}" CACHE FILEPATH "The archive indexer" FORCE)
  set(CMAKE_LINKER "${PyPTX_EXECUTABLE}" CACHE FILEPATH "The linker" FORCE)
  set(CMAKE_STRIP "" CACHE FILEPATH "The policy decides what debug information there is")
  if(NOT CMAKE_CROSSCOMPILING_EMULATOR)
    _pyptx_test_runner(CMAKE_CROSSCOMPILING_EMULATOR)
    # try_run and the project's tests take all that is printed for the program's output.
    list(APPEND CMAKE_CROSSCOMPILING_EMULATOR --quiet)
  endif()
endblock()
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES
  PyPTX_ARCHITECTURES PyPTX_CUDA_PATH PyPTX_CUDA_VERSION)

# Headers and libraries come only from the prefixes that the user names. Packages may also come
# from wherever a project points to, but not from the prefixes of the host.
block(PROPAGATE CMAKE_FIND_ROOT_PATH CMAKE_SYSTEM_PREFIX_PATH CMAKE_SYSTEM_IGNORE_PREFIX_PATH)
  cmake_path(CONVERT "$ENV{CMAKE_PREFIX_PATH}" TO_CMAKE_PATH_LIST prefixes)
  list(APPEND prefixes ${CMAKE_PREFIX_PATH} ${CMAKE_FIND_ROOT_PATH} ${CMAKE_SYSROOT})
  list(TRANSFORM prefixes APPEND /usr OUTPUT_VARIABLE below_usr)
  set(CMAKE_SYSTEM_PREFIX_PATH ${prefixes} ${below_usr})
  # The project's own files count too. With no root at all, CMake would search everywhere.
  set(CMAKE_FIND_ROOT_PATH ${prefixes} "${CMAKE_SOURCE_DIR}" "${CMAKE_BINARY_DIR}")
  list(REMOVE_DUPLICATES CMAKE_FIND_ROOT_PATH)

  cmake_path(CONVERT "$ENV{PATH}" TO_CMAKE_PATH_LIST CMAKE_SYSTEM_IGNORE_PREFIX_PATH)
  list(TRANSFORM CMAKE_SYSTEM_IGNORE_PREFIX_PATH REPLACE "(.)/s?bin/?$" "\\1")
  list(APPEND CMAKE_SYSTEM_IGNORE_PREFIX_PATH / /usr /usr/local)
  list(REMOVE_ITEM CMAKE_SYSTEM_IGNORE_PREFIX_PATH ${prefixes} "")

  if(NOT DEFINED ENV{PKG_CONFIG_LIBDIR})
    list(TRANSFORM CMAKE_FIND_ROOT_PATH APPEND /lib/pkgconfig OUTPUT_VARIABLE folders)
    cmake_path(CONVERT "${folders}" TO_NATIVE_PATH_LIST folders)
    set(ENV{PKG_CONFIG_LIBDIR} "${folders}")
  endif()
endblock()
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE NEVER) # or the ignored "/" would stand for each root too
set(CMAKE_FIND_USE_PACKAGE_REGISTRY OFF)

# Device code has CMake languages of its own, so that its targets are real ones beside the host's:
# PTX_C, PTX_CXX and PTX_CUDA compile with clang, and PTX archives and links. The linker reads
# LLVM IR and PTX as they are, so for such a source the "object" of language PTX is a copy.
#
# Their variables go in the cache, where every directory and function sees them. That lets a
# project call find_package(PyPTX) in any scope.

function(_pyptx_enable_languages)
  _pyptx_load_tools()
  foreach(language IN ITEMS PTX_C PTX_CXX PTX_CUDA)
    _pyptx_define(
      CMAKE_${language}_COMPILER "${_PyPTX_CLANG}"
      CMAKE_${language}_OUTPUT_EXTENSION .o
      CMAKE_${language}_COMPILE_OBJECT
        "<CMAKE_${language}_COMPILER> <DEFINES> <INCLUDES> <FLAGS> -o <OBJECT> -c <SOURCE>"
      CMAKE_INCLUDE_FLAG_${language} -I
      CMAKE_INCLUDE_SYSTEM_FLAG_${language} -isystem
      CMAKE_DEPFILE_FLAGS_${language} "-MD -MT <DEP_TARGET> -MF <DEP_FILE>"
      CMAKE_${language}_DEPFILE_FORMAT gcc
      CMAKE_${language}_DEPENDS_USE_COMPILER TRUE
      CMAKE_${language}_COMPILE_OPTIONS_WARNING_AS_ERROR -Werror
      CMAKE_${language}_COMPILE_OPTIONS_COLOR_DIAGNOSTICS -fcolor-diagnostics
      CMAKE_${language}_COMPILE_OPTIONS_COLOR_DIAGNOSTICS_OFF -fno-color-diagnostics)
    set(CMAKE_${language}_FLAGS "" CACHE STRING "Flags for every device source in ${language}")
    mark_as_advanced(CMAKE_${language}_FLAGS)
    _pyptx_enable_language(${language})
  endforeach()

  # A .cu file has this folder last. A package found there must not put glibc's headers first.
  _pyptx_define(CMAKE_PTX_CUDA_IMPLICIT_INCLUDE_DIRECTORIES /usr/include)

  _pyptx_define(
    CMAKE_PTX_COMPILER "${PyPTX_EXECUTABLE}"
    CMAKE_PTX_OUTPUT_EXTENSION ""
    CMAKE_PTX_COMPILE_OBJECT "<CMAKE_COMMAND> -E copy <SOURCE> <OBJECT>"
    CMAKE_PTX_LINK_EXECUTABLE
      "<CMAKE_PTX_COMPILER> cmake-link <LINK_FLAGS> <OBJECTS> -o <TARGET> <LINK_LIBRARIES>"
    CMAKE_PTX_ARCHIVE "${_PyPTX_AR}"
    CMAKE_PTX_ARCHIVE_CREATE "<CMAKE_PTX_ARCHIVE> qcS <TARGET> <OBJECTS>"
    CMAKE_PTX_ARCHIVE_APPEND "<CMAKE_PTX_ARCHIVE> qS <TARGET> <OBJECTS>"
    CMAKE_PTX_ARCHIVE_FINISH "")
  _pyptx_describe_linker(PTX)
  _pyptx_enable_language(PTX)
endfunction()

# CMake documents no way to add a language. Its own write this file once they have detected and
# tested a compiler. We have nothing to detect or test, and CMake skips both where it finds the file.
function(_pyptx_enable_language language)
  file(CONFIGURE OUTPUT "${CMAKE_PLATFORM_INFO_DIR}/CMake${language}Compiler.cmake" @ONLY CONTENT
    "set(CMAKE_@language@_COMPILER_LOADED 1)\nset(CMAKE_@language@_INFORMATION_LOADED 1)\n")
  enable_language(${language})
endfunction()

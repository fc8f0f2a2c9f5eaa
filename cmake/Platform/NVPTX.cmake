# The platform that toolchains/nvptx64.cmake selects: NVIDIA GPUs, with no operating system.
# private/Finish.cmake adds the flags for the target, architectures and policy to each target.
set(NVPTX 1)
set_property(GLOBAL PROPERTY TARGET_SUPPORTS_SHARED_LIBS FALSE)
set(CMAKE_DL_LIBS "")
set(CMAKE_SHARED_LIBRARY_PREFIX lib)
set(CMAKE_FIND_LIBRARY_SUFFIXES .a .bc)

foreach(_PyPTX_language IN ITEMS C CXX)
  set(CMAKE_${_PyPTX_language}_LINK_EXECUTABLE
    "<CMAKE_LINKER> link <FLAGS> <LINK_FLAGS> <OBJECTS> -o <TARGET> <LINK_LIBRARIES>")
  # The linker needs no symbol index, and a member for several GPUs could have none.
  set(CMAKE_${_PyPTX_language}_ARCHIVE_CREATE "<CMAKE_AR> qcS <TARGET> <LINK_FLAGS> <OBJECTS>")
  set(CMAKE_${_PyPTX_language}_ARCHIVE_APPEND "<CMAKE_AR> qS <TARGET> <LINK_FLAGS> <OBJECTS>")
  set(CMAKE_${_PyPTX_language}_ARCHIVE_FINISH "")
  _pyptx_describe_linker(${_PyPTX_language})
endforeach()
unset(_PyPTX_language)

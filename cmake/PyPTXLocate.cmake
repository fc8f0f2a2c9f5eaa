# Sets PyPTX_EXECUTABLE to the ptxtool that this file was installed with, and _PyPTX_MODULE_DIR to
# the folder that holds its CMake modules.
cmake_policy(VERSION 3.25...4.5)

block(PROPAGATE _PyPTX_MODULE_DIR)
  # A try_compile project has a cache of its own, but runs in its parent's process.
  get_property(nested GLOBAL PROPERTY IN_TRY_COMPILE)
  if(nested AND DEFINED ENV{_PYPTX_EXECUTABLE})
    set(PyPTX_EXECUTABLE "$ENV{_PYPTX_EXECUTABLE}" CACHE FILEPATH "")
    set_property(GLOBAL PROPERTY _PyPTX_MODULE_DIR "$ENV{_PYPTX_MODULE_DIR}")
  endif()

  get_property(_PyPTX_MODULE_DIR GLOBAL PROPERTY _PyPTX_MODULE_DIR)
  if(NOT _PyPTX_MODULE_DIR)
    if(NOT EXISTS "${PyPTX_EXECUTABLE}") # pip's isolated environments come and go
      unset(PyPTX_EXECUTABLE CACHE)
    endif()
    # This file lies in <prefix>/share/PyPTX/cmake, in <prefix>/lib/python3.N/site-packages/
    # ptxtool/data/cmake, or in a checkout, which has only PATH to go by.
    string(REGEX REPLACE "/(share/PyPTX|(lib[^/]*/python[^/]*/[^/]+/)?ptxtool/data)/cmake$" "/bin"
      scripts "${CMAKE_CURRENT_LIST_DIR}")
    find_program(PyPTX_EXECUTABLE ptxtool HINTS "${scripts}" ENV PATH
      NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH DOC "The ptxtool command")
    mark_as_advanced(PyPTX_EXECUTABLE)
    if(NOT PyPTX_EXECUTABLE)
      message(FATAL_ERROR "PyPTX cannot find the ptxtool command. Activate the environment that "
        "it was installed into, or set PyPTX_EXECUTABLE.")
    endif()
    execute_process(COMMAND "${PyPTX_EXECUTABLE}" config --data-dir
      OUTPUT_VARIABLE data OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    set(_PyPTX_MODULE_DIR "${data}/cmake")
    set_property(GLOBAL PROPERTY _PyPTX_MODULE_DIR "${_PyPTX_MODULE_DIR}")
    set(ENV{_PYPTX_EXECUTABLE} "${PyPTX_EXECUTABLE}")
    set(ENV{_PYPTX_MODULE_DIR} "${_PyPTX_MODULE_DIR}")
  endif()
endblock()

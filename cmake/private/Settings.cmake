# The user's variables, and the questions that ptxtool answers (ptxtool/cmake/settings.py).

set(PyPTX_ARCHITECTURES "" CACHE STRING "The GPUs of targets that name none, such as 80;90")
set(PyPTX_POLICY_FILE "" CACHE FILEPATH "A YAML file that changes or adds build types")
set(PyPTX_DEVICE_TESTS AUTO CACHE STRING "Whether device tests run; AUTO follows the policy")
set(PyPTX_TEST_DEVICE auto CACHE STRING "Where device tests run")
set(PyPTX_CLANG "$ENV{PTXTOOL_CLANG}" CACHE STRING "The clang for device code, or 'builtin'")
set(PyPTX_CUDA_PATH "$ENV{PTXTOOL_CUDA_PATH}" CACHE PATH "A CUDA toolkit in place of the wheels")
set(PyPTX_CUDA_VERSION "$ENV{PTXTOOL_CUDA_VERSION}" CACHE STRING "12 for older drivers and GPUs")
set(PyPTX_PTXAS_LAUNCHER "" CACHE STRING "A command to run ptxas through, such as sccache")
set_property(CACHE PyPTX_DEVICE_TESTS PROPERTY STRINGS AUTO ON OFF)
set_property(CACHE PyPTX_TEST_DEVICE PROPERTY STRINGS auto gpu cpu)

# Sets <out> to ptxtool's answer, a script of set() commands. Each <key> is asked once in a
# configure step; try_compile projects, which run in the same process, get the same answer.
function(_pyptx_ask out key about)
  string(MD5 key "${key}")
  get_property(answer GLOBAL PROPERTY _PyPTX_ANSWER_${key})
  get_property(nested GLOBAL PROPERTY IN_TRY_COMPILE)
  if(NOT answer AND nested)
    set(answer "$ENV{_PYPTX_ANSWER_${key}}")
  endif()
  if(NOT answer)
    _pyptx_toolkit_option(toolkit)
    execute_process(
      COMMAND "${CMAKE_COMMAND}" -E env "PTXTOOL_CLANG=${PyPTX_CLANG}" --unset=PTXTOOL_CUDA_PATH
        --unset=PTXTOOL_CUDA_VERSION "${PyPTX_EXECUTABLE}" cmake-settings ${ARGN} ${toolkit}
      OUTPUT_VARIABLE answer ERROR_VARIABLE problem RESULT_VARIABLE status)
    if(NOT status EQUAL 0)
      string(REPLACE "ptxtool: error: " "" problem "${problem}")
      string(REPLACE "\n" "\n " problem " ${problem}") # CMake does not refill indented lines
      message(FATAL_ERROR "PyPTX cannot use ${about}:\n${problem}")
    endif()
    set_property(GLOBAL PROPERTY _PyPTX_ANSWER_${key} "${answer}")
    set(ENV{_PYPTX_ANSWER_${key}} "${answer}")
  endif()
  set(${out} "${answer}" PARENT_SCOPE)
endfunction()

function(_pyptx_toolkit_option out)
  set(${out} "")
  if(PyPTX_CUDA_PATH)
    cmake_path(ABSOLUTE_PATH PyPTX_CUDA_PATH BASE_DIRECTORY "${CMAKE_SOURCE_DIR}")
    set(${out} "--cuda-path=${PyPTX_CUDA_PATH}")
  elseif(PyPTX_CUDA_VERSION)
    set(${out} "--cuda-version=${PyPTX_CUDA_VERSION}")
  endif()
  return(PROPAGATE ${out})
endfunction()

# Sets _PyPTX_CLANG, _PyPTX_AR, _PyPTX_<LANG>_FLAGS_<gpu> and so on.
macro(_pyptx_load_tools)
  _pyptx_ask(_PyPTX_answer tools "its tools (PyPTX_CLANG, PyPTX_CUDA_PATH, PyPTX_CUDA_VERSION)"
    "--tools=${CMAKE_BINARY_DIR}/CMakeFiles/pyptx/bin")
  cmake_language(EVAL CODE "${_PyPTX_answer}")
endmacro()

# Sets _PyPTX_GPUS and _PyPTX_LINK_GPUS from the list in the variable <list>.
macro(_pyptx_load_architectures list about)
  string(REPLACE ";" "," _PyPTX_question "--architectures=${${list}}")
  _pyptx_ask(_PyPTX_answer "${_PyPTX_question}" "${about}" "${_PyPTX_question}")
  cmake_language(EVAL CODE "${_PyPTX_answer}")
endmacro()

# Sets _PyPTX_CONFIGS, _PyPTX_POLICY_OPTION, _PyPTX_POLICY_FILES, and for each <config>
# _PyPTX_<config>_{POLICY,POLICY_FLAGS,OPTIMISED,TESTS,CONDITION}.
macro(_pyptx_load_policies)
  get_property(_PyPTX_multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  get_property(_PyPTX_nested GLOBAL PROPERTY IN_TRY_COMPILE)
  if(_PyPTX_nested) # always Release: check_type_size cannot read a debug image, which is compressed
    set(_PyPTX_CONFIGS NOCONFIG)
  elseif(_PyPTX_multi_config)
    set(_PyPTX_CONFIGS "${CMAKE_CONFIGURATION_TYPES}")
  elseif(CMAKE_BUILD_TYPE STREQUAL "" OR NOT DEFINED CMAKE_BUILD_TYPE)
    set(_PyPTX_CONFIGS NOCONFIG)
  else()
    set(_PyPTX_CONFIGS "${CMAKE_BUILD_TYPE}")
  endif()
  set(_PyPTX_POLICY_OPTION "")
  if(PyPTX_POLICY_FILE)
    cmake_path(ABSOLUTE_PATH PyPTX_POLICY_FILE BASE_DIRECTORY "${PROJECT_SOURCE_DIR}"
      OUTPUT_VARIABLE _PyPTX_POLICY_OPTION)
    string(PREPEND _PyPTX_POLICY_OPTION "--policy=")
  endif()
  string(REPLACE ";" "," _PyPTX_question "--policies=${_PyPTX_CONFIGS}")
  _pyptx_ask(_PyPTX_answer "${_PyPTX_question}${_PyPTX_POLICY_OPTION}"
    "this build type or policy file" "${_PyPTX_question}" ${_PyPTX_POLICY_OPTION})
  cmake_language(EVAL CODE "${_PyPTX_answer}")
  if(_PyPTX_nested)
    set(_PyPTX_NOCONFIG_CONDITION 1)
  endif()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${_PyPTX_POLICY_FILES})
endmacro()

# A later configure step, which the build may start with another PATH, keeps the same clang.
function(_pyptx_choose_tools)
  _pyptx_load_tools()
  if("$CACHE{PyPTX_CLANG}" STREQUAL "")
    set_property(CACHE PyPTX_CLANG PROPERTY VALUE "${_PyPTX_CLANG_CHOICE}")
  endif()
  get_property(nested GLOBAL PROPERTY IN_TRY_COMPILE)
  if(NOT nested AND NOT PyPTX_FIND_QUIETLY)
    message(STATUS "PyPTX: clang ${_PyPTX_CLANG_VERSION} (${_PyPTX_CLANG_CHOICE}), "
      "CUDA ${_PyPTX_CUDA_VERSION}")
  endif()
endfunction()

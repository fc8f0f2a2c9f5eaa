# How one target of an offload program is compiled and linked. Launchers hand its CUDA sources and
# its link to ptxtool (ptxtool/cmake/offload.py). OpenMP is compiled by the project's own clang.

macro(_pyptx_load_offload_settings target)
  _pyptx_take_variables("${target}"
    CMAKE_BUILD_TYPE CMAKE_CONFIGURATION_TYPES PROJECT_SOURCE_DIR PyPTX_POLICY_FILE
    CMAKE_C_COMPILER CMAKE_CXX_COMPILER CMAKE_CUDA_COMPILER_ID)
  _pyptx_load_policies()
  _pyptx_load_tools()
  _pyptx_survey_offload("${target}")
endmacro()

function(_pyptx_add_offload_flags target enabled)
  _pyptx_load_offload_settings("${target}")
  get_property(openmp TARGET "${target}" PROPERTY _PyPTX_COMPILES_OPENMP)
  get_property(sees_cuda TARGET "${target}" PROPERTY _PyPTX_SEES_CUDA)
  if(NOT (cuda_sources OR is_all_cuda OR (openmp AND languages) OR target IN_LIST enabled))
    return()
  endif()
  set_property(TARGET "${target}" PROPERTY _PyPTX_OFFLOAD_CODE TRUE)
  if(openmp AND languages)
    _pyptx_compile_with_openmp("${target}")
  endif()
  if(cuda_sources OR is_all_cuda)
    _pyptx_compile_as_cuda("${target}")
  endif()
  if(sees_cuda OR NOT openmp)
    _pyptx_load_offload("${target}" CUDA "")
    target_include_directories("${target}" SYSTEM PRIVATE ${_PyPTX_OFFLOAD_HEADERS})
    _pyptx_link_cuda_runtime("${target}")
  endif()
endfunction()

# Sets _PyPTX_OFFLOAD_*, or stops with what is wrong with the compiler.
macro(_pyptx_load_offload target model compiler)
  set(_PyPTX_question "--offload=${model}:${compiler}")
  _pyptx_ask(_PyPTX_answer "${_PyPTX_question}"
    "the compiler for the offload LTO of ${target}" "${_PyPTX_question}")
  cmake_language(EVAL CODE "${_PyPTX_answer}")
endmacro()

function(_pyptx_require_language target language)
  get_property(enabled GLOBAL PROPERTY ENABLED_LANGUAGES)
  if(NOT language IN_LIST enabled)
    message(FATAL_ERROR
      "Offload LTO for ${target} needs ${language} among the languages of project().")
  endif()
endfunction()

# Reads names_gpus. A target whose own flags name GPUs is left with those.
function(_pyptx_offload_gpu_flags out target)
  get_property(gpus TARGET "${target}" PROPERTY _PyPTX_OFFLOAD_GPUS)
  if(NOT gpus AND NOT names_gpus)
    set(gpus "${_PyPTX_OLDEST_GPU}")
  endif()
  list(REMOVE_DUPLICATES gpus)
  list(TRANSFORM gpus PREPEND --offload-arch= OUTPUT_VARIABLE ${out})
  return(PROPAGATE ${out})
endfunction()

function(_pyptx_compile_as_cuda target)
  set(language CXX)
  if(CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA" AND NOT is_all_cuda)
    message(FATAL_ERROR "${target} has CMake's CUDA language with nvcc's command line, and needs no "
      "pyptx_enable_offload_lto. With CMAKE_CUDA_COMPILER=ptxtool-nvcc, "
      "CUDA_SEPARABLE_COMPILATION is LTO.")
  elseif(CMAKE_CUDA_COMPILER_ID AND NOT is_all_cuda)
    set(language CUDA)
    # CMake's own device link would stand in the way, and it would add a second runtime.
    get_property(runtime TARGET "${target}" PROPERTY CUDA_RUNTIME_LIBRARY)
    set_property(TARGET "${target}" PROPERTY _PyPTX_CUDA_RUNTIME "${runtime}")
    set_target_properties("${target}" PROPERTIES CUDA_ARCHITECTURES OFF CUDA_RUNTIME_LIBRARY None
      CUDA_SEPARABLE_COMPILATION OFF CUDA_RESOLVE_DEVICE_SYMBOLS OFF)
  endif()
  _pyptx_require_language("${target}" ${language})
  _pyptx_offload_gpu_flags(gpus "${target}")
  _pyptx_device_options(options "${target}")
  set(flags "$<GENEX_EVAL:$<TARGET_PROPERTY:_PyPTX_CUDA_FLAGS>>")
  set(flags "$<$<COMPILE_LANGUAGE:${language}>:${flags}>")
  set_property(TARGET "${target}" PROPERTY _PyPTX_CUDA_FLAGS -DPYPTX_OFFLOAD_CUDA ${gpus} ${options})
  target_compile_options("${target}" BEFORE PRIVATE
    "$<$<COMPILE_LANGUAGE:${language}>:-UPYPTX_OFFLOAD_OPTIONS>" "$<$<BOOL:${is_all_cuda}>:${flags}>")
  foreach(path IN LISTS cuda_sources)
    set(source SOURCE "${path}" TARGET_DIRECTORY "${target}")
    get_property(options ${source} PROPERTY COMPILE_OPTIONS)
    if(NOT flags IN_LIST options)
      set_property(${source} APPEND PROPERTY COMPILE_OPTIONS "${flags}")
    endif()
    _pyptx_choose_cuda_compiler("${path}" "${target}")
    set_source_files_properties("${path}" TARGET_DIRECTORY "${target}" PROPERTIES
      LANGUAGE ${language} SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON
      CXX_SCAN_FOR_MODULES OFF)
  endforeach()
  _pyptx_launch("${target}" COMPILE /bin/sh "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/offload.sh"
    "${PyPTX_EXECUTABLE}" cmake-offload compile "${_PyPTX_CLANG}")
  _pyptx_export_compile_commands("${target}")
endfunction()

function(_pyptx_compile_with_openmp target)
  foreach(language IN LISTS languages)
    _pyptx_require_language("${target}" ${language})
    _pyptx_load_offload("${target}" OPENMP "${CMAKE_${language}_COMPILER}")
  endforeach()
  _pyptx_offload_gpu_flags(gpus "${target}")
  list(TRANSFORM gpus REPLACE "f$" "") # clang has no name for a family
  # CMake drops the repeats among a target's options, so -Xarch_device is one with its value.
  string(REPLACE "-Xarch_device;" "SHELL:-Xarch_device " flags "${_PyPTX_OFFLOAD_OPENMP_FLAGS}")
  target_compile_options("${target}" PRIVATE "$<$<COMPILE_LANGUAGE:C,CXX>:${flags};${gpus}>")
  # The host's side keeps the project's own flags, and a target's own options come later, and win.
  foreach(config IN LISTS _PyPTX_CONFIGS)
    list(JOIN _PyPTX_${config}_POLICY_FLAGS " -Xarch_device " flags)
    set(flags "--start-no-unused-arguments -Xarch_device ${flags} --end-no-unused-arguments")
    target_compile_options("${target}" BEFORE PRIVATE
      "$<$<AND:${_PyPTX_${config}_CONDITION},$<COMPILE_LANGUAGE:C,CXX>>:SHELL:${flags}>")
  endforeach()
  _pyptx_link_with("${target}" LINK_OPTIONS ${_PyPTX_OFFLOAD_OPENMP_LINK_FLAGS} ${gpus})
endfunction()

function(_pyptx_link_cuda_runtime target)
  # The program decides, for its libraries too.
  set(asked "$<TARGET_PROPERTY:CUDA_RUNTIME_LIBRARY>$<SEMICOLON>")
  string(APPEND asked "$<TARGET_PROPERTY:_PyPTX_CUDA_RUNTIME>")
  set(is_shared "$<IN_LIST:SHARED,$<UPPER_CASE:$<GENEX_EVAL:${asked}>>>")
  _pyptx_link_with("${target}" LINK_LIBRARIES
    "$<${is_shared}:${_PyPTX_OFFLOAD_SHARED_CUDA_RUNTIME}>"
    "$<$<NOT:${is_shared}>:${_PyPTX_OFFLOAD_CUDA_RUNTIME}>" -ldl -lrt -lpthread)
endfunction()

# For the link of <target>, or of whatever links it if it has none of its own.
function(_pyptx_link_with target property)
  get_property(type TARGET "${target}" PROPERTY TYPE)
  if(type MATCHES "STATIC|OBJECT")
    set_property(TARGET "${target}" APPEND PROPERTY INTERFACE_${property} "$<BUILD_INTERFACE:${ARGN}>")
  else()
    set_property(TARGET "${target}" APPEND PROPERTY ${property} ${ARGN})
  endif()
endfunction()

function(_pyptx_launch_offload_link target)
  _pyptx_load_offload_settings("${target}")
  get_property(gpus TARGET "${target}" PROPERTY _PyPTX_OFFLOAD_LINK_GPUS)
  set(arch "")
  if(gpus AND NOT names_gpus)
    list(JOIN gpus "," gpus)
    set(arch "--arch=${gpus}")
  endif()
  _pyptx_launch("${target}" LINK
    "${PyPTX_EXECUTABLE}" cmake-offload link "${CMAKE_BINARY_DIR}/CMakeFiles/pyptx")
  _pyptx_device_options(options "${target}" ${arch})
  target_link_options("${target}" BEFORE PRIVATE "${options}")
  set_property(TARGET "${target}" APPEND PROPERTY LINK_DEPENDS ${_PyPTX_POLICY_FILES})
endfunction()

# They travel among a command's flags, since a launcher cannot depend on the configuration.
function(_pyptx_device_options out target)
  _pyptx_toolkit_option(options)
  list(APPEND options ${ARGN})
  list(TRANSFORM options PREPEND -Xptxtool=)
  _pyptx_link_options(options "${target}" -Xptxtool=)
  set(${out} "${options}" PARENT_SCOPE)
endfunction()

# Puts ARGN in front of a rule's command, and of the project's own launcher.
function(_pyptx_launch target rule)
  _pyptx_command_line(words ${ARGN} --)
  get_property(own TARGET "${target}" PROPERTY RULE_LAUNCH_${rule})
  string(STRIP "${words} ${own}" words)
  set_property(TARGET "${target}" PROPERTY RULE_LAUNCH_${rule} "${words}")
endfunction()

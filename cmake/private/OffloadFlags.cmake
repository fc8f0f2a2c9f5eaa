# What clang is told about one target of an offload program (ptxtool/offload/cmake.py).

function(_pyptx_add_offload_flags target enabled)
  _pyptx_take_variables("${target}"
    CMAKE_BUILD_TYPE CMAKE_CONFIGURATION_TYPES PROJECT_SOURCE_DIR PyPTX_POLICY_FILE
    CMAKE_C_COMPILER CMAKE_CXX_COMPILER CMAKE_CUDA_COMPILER)
  _pyptx_load_policies()
  _pyptx_survey_offload("${target}")
  get_property(openmp TARGET "${target}" PROPERTY _PyPTX_COMPILES_OPENMP)
  get_property(sees_cuda TARGET "${target}" PROPERTY _PyPTX_SEES_CUDA)
  set(link_options "")
  set(compiled FALSE)
  if(cuda_sources OR is_all_cuda)
    _pyptx_compile_as_cuda("${target}")
    set(compiled TRUE)
  endif()
  if(openmp AND languages)
    _pyptx_compile_with_openmp("${target}")
    set(compiled TRUE)
  endif()
  if(compiled)
    _pyptx_give_device_policy("${target}")
  elseif(target IN_LIST enabled)
    if(NOT languages STREQUAL "C" AND CMAKE_CXX_COMPILER)
      _pyptx_load_offload("${target}" LINK CXX)
    else()
      _pyptx_load_offload("${target}" LINK C)
    endif()
  else()
    return()
  endif()
  if(sees_cuda OR NOT openmp)
    target_include_directories("${target}" SYSTEM PRIVATE ${_PyPTX_OFFLOAD_HEADERS})
  endif()
  _pyptx_add_offload_link("${target}")
endfunction()

# Sets _PyPTX_OFFLOAD_*, or stops with what is wrong with the compiler of <language>.
macro(_pyptx_load_offload target model language)
  get_property(_PyPTX_languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  if(NOT "${language}" IN_LIST _PyPTX_languages)
    message(FATAL_ERROR "Offload LTO for ${target} needs ${language} among the languages of "
      "project(), with clang as its compiler.")
  endif()
  set(_PyPTX_question "--offload=${model}:${CMAKE_${language}_COMPILER}")
  _pyptx_ask(_PyPTX_answer "${_PyPTX_question}"
    "CMAKE_${language}_COMPILER for the offload LTO of ${target}" "${_PyPTX_question}")
  cmake_language(EVAL CODE "${_PyPTX_answer}")
endmacro()

# Reads names_gpus. A target whose own flags name GPUs is left with those.
function(_pyptx_offload_gpu_flags out target)
  get_property(gpus TARGET "${target}" PROPERTY _PyPTX_OFFLOAD_GPUS)
  if(NOT gpus AND NOT names_gpus)
    set(gpus "${_PyPTX_OFFLOAD_OLDEST_GPU}")
  endif()
  set(flags "")
  foreach(gpu IN LISTS gpus)
    string(REGEX REPLACE "f$" "" known "${gpu}") # clang has no name for a family
    list(APPEND flags "--offload-arch=${known}")
  endforeach()
  list(REMOVE_DUPLICATES flags)
  set(${out} "${flags}" PARENT_SCOPE)
endfunction()

# CMake drops the repeats among a target's options, so -Xarch_device has to be one with its value.
function(_pyptx_add_offload_options target languages)
  string(REPLACE "-Xarch_device;" "SHELL:-Xarch_device " flags "${ARGN}")
  target_compile_options("${target}" PRIVATE "$<$<COMPILE_LANGUAGE:${languages}>:${flags}>")
endfunction()

macro(_pyptx_compile_as_cuda target)
  get_property(enabled_languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  set(language CXX)
  if("CUDA" IN_LIST enabled_languages AND NOT is_all_cuda)
    set(language CUDA)
    # CMake's own device link would stand in the way, and it would add a second runtime.
    get_property(runtime TARGET "${target}" PROPERTY CUDA_RUNTIME_LIBRARY)
    set_property(TARGET "${target}" PROPERTY _PyPTX_CUDA_RUNTIME "${runtime}")
    set_target_properties("${target}" PROPERTIES CUDA_ARCHITECTURES OFF CUDA_RUNTIME_LIBRARY None
      CUDA_SEPARABLE_COMPILATION OFF CUDA_RESOLVE_DEVICE_SYMBOLS OFF)
  endif()
  _pyptx_load_offload("${target}" CUDA ${language})
  _pyptx_offload_gpu_flags(gpus "${target}")
  set(flags "$<$<COMPILE_LANGUAGE:${language}>:$<TARGET_PROPERTY:_PyPTX_CUDA_FLAGS>>")
  set_property(TARGET "${target}" PROPERTY
    _PyPTX_CUDA_FLAGS -xcuda ${_PyPTX_OFFLOAD_CUDA_FLAGS} ${gpus})
  if(is_all_cuda)
    _pyptx_add_offload_options("${target}" ${language} -xcuda ${_PyPTX_OFFLOAD_CUDA_FLAGS} ${gpus})
  endif()
  foreach(path IN LISTS cuda_sources)
    set(source SOURCE "${path}" TARGET_DIRECTORY "${target}")
    get_property(options ${source} PROPERTY COMPILE_OPTIONS)
    if(NOT flags IN_LIST options)
      set_property(${source} APPEND PROPERTY COMPILE_OPTIONS "${flags}")
    endif()
    set_source_files_properties("${path}" TARGET_DIRECTORY "${target}" PROPERTIES
      LANGUAGE ${language} SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON
      CXX_SCAN_FOR_MODULES OFF)
  endforeach()
endmacro()

macro(_pyptx_compile_with_openmp target)
  foreach(language IN LISTS languages)
    _pyptx_load_offload("${target}" OPENMP ${language})
  endforeach()
  _pyptx_offload_gpu_flags(gpus "${target}")
  _pyptx_add_offload_options("${target}" C,CXX ${_PyPTX_OFFLOAD_OPENMP_FLAGS} ${gpus})
  list(APPEND link_options -fopenmp "--cuda-path=${_PyPTX_OFFLOAD_CUDA_PATH}" ${gpus}
    # Distributions keep each LLVM's libomptarget where the loader does not look.
    "-Wl,-rpath,${_PyPTX_OFFLOAD_RPATH}")
endmacro()

# The host's side keeps the project's own flags, and a target's own options come later, and win.
function(_pyptx_give_device_policy target)
  foreach(config IN LISTS _PyPTX_CONFIGS)
    list(JOIN _PyPTX_${config}_POLICY_FLAGS " -Xarch_device " flags)
    set(flags "--start-no-unused-arguments -Xarch_device ${flags} --end-no-unused-arguments")
    set(by_clang "$<OR:$<COMPILE_LANG_AND_ID:C,Clang>,$<COMPILE_LANG_AND_ID:CXX,Clang>")
    string(APPEND by_clang ",$<COMPILE_LANG_AND_ID:CUDA,Clang>>")
    target_compile_options("${target}" BEFORE PRIVATE
      "$<$<AND:${_PyPTX_${config}_CONDITION},${by_clang}>:SHELL:${flags}>")
  endforeach()
endfunction()

# Whatever links a static library takes over its device link, asked or not: it would drop the code.
function(_pyptx_add_offload_link target)
  _pyptx_offload_words(options ${_PyPTX_OFFLOAD_LINK_FLAGS})
  list(APPEND options ${link_options})
  foreach(config IN LISTS _PyPTX_CONFIGS)
    _pyptx_offload_words(option -Xoffload-linker "--build-type=${_PyPTX_${config}_POLICY}")
    list(APPEND options "$<${_PyPTX_${config}_CONDITION}:${option}>")
  endforeach()
  list(TRANSFORM PyPTX_PTXAS_LAUNCHER PREPEND --ptxas-launcher= OUTPUT_VARIABLE launcher)
  foreach(word IN LISTS _PyPTX_POLICY_OPTION launcher ITEMS "--cuda-path=${_PyPTX_OFFLOAD_CUDA_PATH}")
    _pyptx_offload_words(option -Xoffload-linker "${word}")
    list(APPEND options "${option}")
  endforeach()
  set(libraries "")
  if(_PyPTX_OFFLOAD_CUDA_RUNTIME)
    # The program decides, for its libraries too.
    set(asked "$<TARGET_PROPERTY:CUDA_RUNTIME_LIBRARY>$<SEMICOLON>")
    string(APPEND asked "$<TARGET_PROPERTY:_PyPTX_CUDA_RUNTIME>")
    set(is_shared "$<IN_LIST:SHARED,$<UPPER_CASE:$<GENEX_EVAL:${asked}>>>")
    set(libraries "$<${is_shared}:${_PyPTX_OFFLOAD_SHARED_CUDA_RUNTIME}>"
      "$<$<NOT:${is_shared}>:${_PyPTX_OFFLOAD_CUDA_RUNTIME}>" -ldl -lrt -lpthread)
  endif()

  get_property(type TARGET "${target}" PROPERTY TYPE)
  if(type MATCHES "STATIC|OBJECT")
    target_link_options("${target}" INTERFACE "$<BUILD_INTERFACE:${options}>")
    set_property(TARGET "${target}" APPEND PROPERTY
      INTERFACE_LINK_DEPENDS "$<BUILD_INTERFACE:${_PyPTX_POLICY_FILES}>")
    set_property(TARGET "${target}" APPEND PROPERTY
      INTERFACE_LINK_LIBRARIES "$<BUILD_INTERFACE:${libraries}>")
    return()
  endif()
  get_property(gpus TARGET "${target}" PROPERTY _PyPTX_OFFLOAD_LINK_GPUS)
  if(gpus AND NOT names_gpus)
    list(JOIN gpus "," gpus)
    list(APPEND options "SHELL:-Xoffload-linker --arch=${gpus}")
  endif()
  target_link_options("${target}" BEFORE PRIVATE "${options}")
  set_property(TARGET "${target}" APPEND PROPERTY LINK_DEPENDS ${_PyPTX_POLICY_FILES})
  set_property(TARGET "${target}" APPEND PROPERTY LINK_LIBRARIES ${libraries})
endfunction()

# One option of several words, which CMake neither takes apart nor drops as repeats.
function(_pyptx_offload_words out)
  list(TRANSFORM ARGN REPLACE "[\"\\]" "\\\\\\0")
  list(JOIN ARGN "\" \"" words)
  set(${out} "SHELL:\"${words}\"" PARENT_SCOPE)
endfunction()

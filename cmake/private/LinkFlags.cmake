# What CMake tells `ptxtool link`.

function(_pyptx_add_link_flags target)
  _pyptx_toolkit_option(options)
  _pyptx_link_options(options "${target}")
  get_property(gpus TARGET "${target}" PROPERTY _PyPTX_LINK_GPUS)
  get_property(nested GLOBAL PROPERTY IN_TRY_COMPILE)
  if(nested AND NOT gpus) # or each check would ask the driver for this machine's GPUs
    _pyptx_load_tools()
    set(gpus "${_PyPTX_OLDEST_GPU}")
  endif()
  if(gpus)
    list(JOIN gpus "," gpus)
    list(APPEND options "--arch=${gpus}")
  endif()
  get_property(format TARGET "${target}" PROPERTY PYPTX_FORMAT)
  if(format) # which holds under any SUFFIX
    list(APPEND options "--format=${format}")
  endif()
  if(CMAKE_SYSROOT AND CMAKE_SYSTEM_NAME STREQUAL "NVPTX")
    list(APPEND options "--sysroot=${CMAKE_SYSROOT}")
  endif()
  get_property(exports TARGET "${target}" PROPERTY PYPTX_EXPORTS)
  if(exports)
    list(APPEND options "$<$<BOOL:${exports}>:--export=$<JOIN:${exports},;--export=>>")
  endif()
  # check_function_exists calls its function as `char f(void)`, which PTX has no way to do.
  get_property(sources TARGET "${target}" PROPERTY SOURCES)
  if(nested AND sources MATCHES "/CheckFunctionExists[.]")
    list(APPEND options --no-prototype-check)
  endif()
  if(nested) # or a check would take a call that always fails for one that works
    list(APPEND options --no-failing-calls)
  endif()

  target_link_options("${target}" BEFORE PRIVATE "${options}")
  set_property(TARGET "${target}" APPEND PROPERTY LINK_DEPENDS ${_PyPTX_POLICY_FILES})

  get_property(by_us TARGET "${target}" PROPERTY PYPTX_KIND)
  if(by_us) # see ptxtool/cli/cmake_link.py
    get_property(flags TARGET "${target}" PROPERTY LINK_FLAGS)
    set_property(TARGET "${target}" PROPERTY LINK_FLAGS "--end-of-host-flags ${flags}")
    get_property(options TARGET "${target}" PROPERTY LINK_OPTIONS)
    string(REPLACE "$<HOST_LINK:" "$<0:" options "${options}") # CMake takes ours for a host's link
    set_property(TARGET "${target}" PROPERTY LINK_OPTIONS "${options};--end-of-own-flags")
  endif()
endfunction()

# Appends to <list> what every device link of <target> is told, each option after ARGN's prefix.
# An option that does not apply to a configuration is empty there. Needs the policies loaded.
function(_pyptx_link_options list target)
  list(TRANSFORM PyPTX_PTXAS_LAUNCHER PREPEND --ptxas-launcher= OUTPUT_VARIABLE flags)
  list(APPEND flags ${_PyPTX_POLICY_OPTION})
  get_property(remarks TARGET "${target}" PROPERTY PYPTX_REMARKS)
  if(remarks)
    list(APPEND flags --remarks)
  endif()
  list(TRANSFORM flags PREPEND "${ARGN}")
  foreach(config IN LISTS _PyPTX_CONFIGS)
    set(when "${_PyPTX_${config}_CONDITION}")
    list(APPEND flags "$<${when}:${ARGN}--build-type=${_PyPTX_${config}_POLICY}>")
    foreach(budget IN ITEMS REGISTERS SPILLS STACK SHARED)
      get_property(limit TARGET "${target}" PROPERTY PYPTX_MAX_${budget})
      string(TOLOWER "--max-${budget}" option)
      # The figures of unoptimised code say nothing.
      if(_PyPTX_${config}_OPTIMISED AND NOT "${limit}" STREQUAL "")
        list(APPEND flags "$<$<AND:${when},$<NOT:$<STREQUAL:${limit},>>>:${ARGN}${option}=${limit}>")
      endif()
    endforeach()
  endforeach()
  set(${list} ${${list}} ${flags} PARENT_SCOPE)
endfunction()

# How `ptxtool link` spells CMake's link features, as the linker of <language>.
function(_pyptx_describe_linker language)
  _pyptx_define(
    CMAKE_${language}_LINKER_WRAPPER_FLAG -Wl,
    CMAKE_${language}_LINKER_WRAPPER_FLAG_SEP ,
    CMAKE_${language}_LINK_LIBRARY_USING_WHOLE_ARCHIVE
      "--whole-archive;<LINK_ITEM>;--no-whole-archive"
    CMAKE_${language}_LINK_LIBRARY_USING_WHOLE_ARCHIVE_SUPPORTED TRUE
    CMAKE_${language}_LINK_GROUP_USING_RESCAN "--start-group;--end-group"
    CMAKE_${language}_LINK_GROUP_USING_RESCAN_SUPPORTED TRUE
    CMAKE_${language}_LINKER_DEPFILE_FLAGS "--depfile=<DEP_FILE>"
    CMAKE_${language}_LINKER_DEPFILE_FORMAT gcc
    CMAKE_${language}_LINK_DEPENDS_USE_LINKER TRUE)
endfunction()

# _pyptx_define(<variable> <value>...) sets variables for every scope.
function(_pyptx_define)
  foreach(index RANGE 1 ${ARGC} 2)
    math(EXPR name "${index} - 1")
    set(${ARGV${name}} "${ARGV${index}}" CACHE INTERNAL "")
  endforeach()
endfunction()

# What the pyptx_add_* functions share: reading their arguments, and setting up the new target.

function(_pyptx_refuse_leftovers call keywords)
  list(JOIN keywords ", " keywords)
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    list(GET arg_UNPARSED_ARGUMENTS 0 word)
    message(FATAL_ERROR "${call}: unknown argument '${word}'. The keywords are: ${keywords}.")
  elseif(DEFINED arg_KEYWORDS_MISSING_VALUES)
    list(GET arg_KEYWORDS_MISSING_VALUES 0 word)
    message(FATAL_ERROR "${call}: ${word} needs a value.")
  endif()
endfunction()

function(_pyptx_require_number call keyword pattern)
  if(NOT arg_${keyword} MATCHES "^(${pattern}|[$]<.*)$")
    message(FATAL_ERROR "${call}: ${keyword} takes a whole number, not '${arg_${keyword}}'.")
  endif()
endfunction()

# Sets arg_<KEYWORD> and arg_SOURCES from the calling function's arguments. A word that has no
# extension is no source, so a misspelt keyword is never taken for one.
macro(_pyptx_parse_target_arguments options values lists)
  set(call "${CMAKE_CURRENT_FUNCTION}(${name})")
  set(keywords ${options} EXCLUDE_FROM_ALL ${values} ${lists} ARCHITECTURES)
  list(REMOVE_ITEM keywords SHARED MODULE INTERFACE)
  cmake_parse_arguments(PARSE_ARGV 1 arg
    "${options};EXCLUDE_FROM_ALL" "${values}" "${lists};ARCHITECTURES")
  set(arg_SOURCES "")
  set(words ${arg_UNPARSED_ARGUMENTS})
  unset(arg_UNPARSED_ARGUMENTS)
  foreach(word IN LISTS words)
    if(word MATCHES "[./<>]")
      list(APPEND arg_SOURCES "${word}")
    else()
      list(APPEND arg_UNPARSED_ARGUMENTS "${word}")
    endif()
  endforeach()
  _pyptx_refuse_leftovers("${call}" "${keywords}")
endmacro()

macro(_pyptx_parse_linked_target_arguments values)
  set(budgets MAX_REGISTERS MAX_SPILLS MAX_STACK MAX_SHARED)
  _pyptx_parse_target_arguments(REMARKS "${values};${budgets}" EXPORTS)
endmacro()

function(_pyptx_add_linked_target name kind)
  add_executable("${name}")
  _pyptx_make_device_target("${name}" ${kind})
  cmake_language(DEFER CALL _pyptx_guard_strip)
  foreach(keyword IN LISTS budgets ITEMS EXPORTS REMARKS)
    if(DEFINED arg_${keyword})
      set_property(TARGET "${name}" PROPERTY PYPTX_${keyword} "${arg_${keyword}}")
      if(keyword IN_LIST budgets)
        _pyptx_require_number("${call}" ${keyword} "[0-9]+")
      endif()
    endif()
  endforeach()
endfunction()

# `install --strip` gives every executable to the host's strip, and LLVM's takes the kernels' names
# out of a cubin. No target can opt out, so its directory gets a strip that leaves images alone.
function(_pyptx_guard_strip)
  set(guard "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/pyptx/strip")
  if(CMAKE_STRIP AND NOT CMAKE_STRIP STREQUAL guard)
    string(REPLACE "'" "'\\''" strip "${CMAKE_STRIP}")
    configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/strip.sh.in" "${guard}" @ONLY
      FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
        WORLD_READ WORLD_EXECUTE)
    set(CMAKE_STRIP "${guard}" PARENT_SCOPE)
  endif()
endfunction()

function(_pyptx_make_device_target name kind)
  set_property(GLOBAL APPEND PROPERTY _PyPTX_TARGETS "${name}")
  set_target_properties("${name}" PROPERTIES
    PYPTX_KIND ${kind}
    LINKER_LANGUAGE PTX
    SOURCES "${arg_SOURCES}"
    _PyPTX_DEFAULT_ARCHITECTURES "${PyPTX_ARCHITECTURES}")
  if(arg_EXCLUDE_FROM_ALL)
    set_property(TARGET "${name}" PROPERTY EXCLUDE_FROM_ALL TRUE)
  endif()
  if(DEFINED arg_ARCHITECTURES)
    _pyptx_load_architectures(arg_ARCHITECTURES "the ARCHITECTURES of ${name}")
    set_property(TARGET "${name}" PROPERTY PYPTX_ARCHITECTURES "${arg_ARCHITECTURES}")
  endif()
  # A new target starts with its directory's options and libraries, which are the host's.
  if(NOT CMAKE_SYSTEM_NAME STREQUAL "NVPTX")
    foreach(property IN ITEMS COMPILE_OPTIONS LINK_OPTIONS LINK_DIRECTORIES LINK_LIBRARIES
        INTERFACE_LINK_LIBRARIES LINKER_TYPE LINK_WHAT_YOU_USE)
      set_property(TARGET "${name}" PROPERTY ${property})
    endforeach()
  endif()
endfunction()

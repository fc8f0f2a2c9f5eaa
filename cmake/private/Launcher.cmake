# What runs in front of clang. compile_commands.json leaves launchers out, so it shows plain clang.
#
# Ours repeats the command for each GPU. It adds precompiled headers, and for a .cu file translates
# nvcc's flags, or runs nvcc instead.
#
# RULE_LAUNCH_COMPILE is meant for ctest's own use. <LANG>_COMPILER_LAUNCHER would be the documented
# way, but CMake reads that for its own languages only. And for those it goes inside a project's
# RULE_LAUNCH_COMPILE, where ccache would take ptxtool for the compiler.

function(_pyptx_add_launchers target)
  set(words "")
  get_property(gpus TARGET "${target}" PROPERTY _PyPTX_GPUS)
  list(JOIN gpus "," gpus)
  get_property(languages TARGET "${target}" PROPERTY _PyPTX_LANGUAGES)
  if(gpus MATCHES "," OR "PTX_CUDA" IN_LIST languages OR "PTX_CXX" IN_LIST languages)
    _pyptx_toolkit_option(options)
    if(gpus)
      list(APPEND options "--arch=${gpus}")
    else() # only its .cu files have one
      list(APPEND options "--arch=${_PyPTX_OLDEST_GPU}")
    endif()
    _pyptx_command_line(words
      "${PyPTX_EXECUTABLE}" cmake-compile ${options} "--clang=${_PyPTX_CLANG}")
    set_property(TARGET "${target}" PROPERTY DISABLE_PRECOMPILE_HEADERS TRUE) # one GPU's alone
  else()
    _pyptx_command_line(words
      /bin/sh "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/compile.sh" "${PyPTX_EXECUTABLE}" "${_PyPTX_CLANG}")
  endif()

  # The user's own go inside ours, where they see an ordinary compile.
  get_property(rule_launcher TARGET "${target}" PROPERTY RULE_LAUNCH_COMPILE)
  string(APPEND words " ${rule_launcher}")
  get_property(by_us TARGET "${target}" PROPERTY PYPTX_KIND)
  if(by_us) # CMake applies these to its own languages only
    foreach(language IN ITEMS CXX C CUDA)
      get_property(launcher TARGET "${target}" PROPERTY ${language}_COMPILER_LAUNCHER)
      if(launcher)
        _pyptx_command_line(launcher ${launcher})
        string(APPEND words " ${launcher}")
        break()
      endif()
    endforeach()
  endif()

  string(STRIP "${words}" words)
  if(NOT words STREQUAL "")
    set_property(TARGET "${target}" PROPERTY RULE_LAUNCH_COMPILE "${words}")
  endif()
endfunction()

# The text goes to the shell as it is, by way of Ninja or make, which both read $$ as $.
function(_pyptx_command_line out)
  set(line "")
  foreach(word IN LISTS ARGN)
    if(NOT word MATCHES "^([A-Za-z0-9_./,=+-]+|[$]<.*>)$")
      string(REPLACE "'" "'\\''" word "${word}")
      string(REPLACE "$" "$$" word "'${word}'")
    endif()
    string(APPEND line " ${word}")
  endforeach()
  set(${out} "${line}" PARENT_SCOPE)
endfunction()

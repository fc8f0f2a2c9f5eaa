# The build mends compile_commands.json as it starts (ptxtool/cmake/compile_commands.py). CMake's
# Makefile generator leaves our languages out of it, and no generator translates nvcc's flags.

function(_pyptx_export_compile_commands target)
  get_property(wanted TARGET "${target}" PROPERTY EXPORT_COMPILE_COMMANDS)
  if(NOT wanted)
    return()
  endif()
  if(NOT TARGET pyptx_compile_commands)
    _pyptx_toolkit_option(toolkit)
    set(mend "${PyPTX_EXECUTABLE}" compile-commands "${CMAKE_BINARY_DIR}" ${toolkit}
      -o "${CMAKE_BINARY_DIR}/compile_commands.json" "--clang=${CMAKE_PTX_C_COMPILER}")
    if(CMAKE_GENERATOR MATCHES "Makefiles") # which may have written no file to depend on
      add_custom_target(pyptx_compile_commands COMMAND ${mend} VERBATIM)
    else()
      set(done "${CMAKE_BINARY_DIR}/CMakeFiles/pyptx/compile_commands.done")
      add_custom_command(OUTPUT "${done}" DEPENDS "${CMAKE_BINARY_DIR}/compile_commands.json"
        COMMAND ${mend} COMMAND "${CMAKE_COMMAND}" -E touch "${done}" VERBATIM
        COMMENT "Translating nvcc's flags in compile_commands.json")
      add_custom_target(pyptx_compile_commands DEPENDS "${done}")
    endif()
  endif()
  add_dependencies("${target}" pyptx_compile_commands)
endfunction()

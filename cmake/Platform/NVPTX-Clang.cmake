# Where clang for NVPTX differs from the clang that CMake knows.
macro(_pyptx_adjust_clang language)
  set(CMAKE_${language}_OUTPUT_EXTENSION .o)

  # CMake would learn these from an ELF file.
  set(CMAKE_${language}_SIZEOF_DATA_PTR 8)
  set(CMAKE_${language}_BYTE_ORDER LITTLE_ENDIAN)
  set(CMAKE_${language}_ABI_COMPILED TRUE)

  # The policy gives the optimisation level and the debug information.
  set(CMAKE_${language}_FLAGS_DEBUG_INIT "")
  foreach(_PyPTX_config IN ITEMS RELEASE RELWITHDEBINFO MINSIZEREL)
    set(CMAKE_${language}_FLAGS_${_PyPTX_config}_INIT -DNDEBUG)
  endforeach()

  # Every link is optimised as a whole, and nothing is loaded at an address of the host's choice.
  foreach(_PyPTX_option IN ITEMS
      COMPILE_OPTIONS_IPO COMPILE_OPTIONS_PIC COMPILE_OPTIONS_PIE LINK_OPTIONS_PIE
      LINK_OPTIONS_NO_PIE)
    set(CMAKE_${language}_${_PyPTX_option} "")
  endforeach()
  foreach(_PyPTX_step IN ITEMS CREATE APPEND FINISH)
    set(CMAKE_${language}_ARCHIVE_${_PyPTX_step}_IPO "${CMAKE_${language}_ARCHIVE_${_PyPTX_step}}")
  endforeach()

  # Compiler/GNU.cmake has just set these for a linker like the host's.
  foreach(_PyPTX_option IN ITEMS
      LINKER_DEPFILE_FLAGS LINKER_DEPFILE_SUPPORTED LINK_DEPENDS_USE_LINKER)
    unset(CMAKE_${language}_${_PyPTX_option})
  endforeach()
endmacro()

# pyptx_embed(<host target> <module> [NAME <name>])
function(pyptx_embed host module)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" NAME "")
  set(call "pyptx_embed(${host} ${module})")
  _pyptx_refuse_leftovers("${call}" NAME)
  _pyptx_check_embedding("${call}" "${host}" "${module}")
  if(NOT DEFINED arg_NAME)
    string(REGEX REPLACE ".*::" "" arg_NAME "${module}")
    string(MAKE_C_IDENTIFIER "${arg_NAME}" arg_NAME)
  elseif(NOT arg_NAME MATCHES "^[A-Za-z_][A-Za-z0-9_]*$")
    message(FATAL_ERROR "${call}: NAME '${arg_NAME}' is not a C identifier.")
  endif()

  _pyptx_real_target(module "${module}")
  get_property(taken_by TARGET "${host}" PROPERTY _PyPTX_EMBEDS_${arg_NAME})
  if(taken_by STREQUAL module)
    return()
  elseif(taken_by)
    message(FATAL_ERROR "${call}: ${arg_NAME}_image already holds ${taken_by}; give a NAME.")
  endif()
  set_property(TARGET "${host}" PROPERTY _PyPTX_EMBEDS_${arg_NAME} "${module}")

  set(objects "${host}.${arg_NAME}_image")
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/pyptx/${objects}")
  _pyptx_add_image_objects("${objects}" "${folder}" "${module}" "${arg_NAME}")
  target_include_directories("${host}" PRIVATE "${folder}")
  get_property(type TARGET "${host}" PROPERTY TYPE)
  if(type MATCHES "STATIC|OBJECT") # the symbols are hidden, so they stay inside a shared library
    target_include_directories("${host}" INTERFACE "$<BUILD_INTERFACE:${folder}>")
  endif()
  if(type STREQUAL "OBJECT_LIBRARY") # which cannot hold another's objects, only hand them on
    set_property(TARGET "${host}" APPEND PROPERTY
      INTERFACE_SOURCES "$<BUILD_INTERFACE:$<TARGET_OBJECTS:${objects}>>")
  else()
    target_sources("${host}" PRIVATE "$<TARGET_OBJECTS:${objects}>")
  endif()
endfunction()

function(_pyptx_check_embedding call host module)
  foreach(name IN ITEMS "${host}" "${module}")
    if(NOT TARGET "${name}")
      message(FATAL_ERROR "${call}: there is no target '${name}' yet.")
    endif()
  endforeach()
  _pyptx_kind(kind "${host}")
  if(NOT kind STREQUAL "host")
    message(FATAL_ERROR "${call}: the first argument is the host executable or library that gets "
      "the image, and '${host}' is none.")
  endif()
  _pyptx_kind(kind "${module}")
  get_property(type TARGET "${module}" PROPERTY TYPE)
  if(kind STREQUAL "host" OR NOT type STREQUAL "EXECUTABLE")
    message(FATAL_ERROR "${call}: '${module}' is not a module; pyptx_add_module makes one, and "
      "may link device libraries.")
  endif()
endfunction()

# A target of its own keeps the host's unity builds, precompiled headers and IPO off the source.
function(_pyptx_add_image_objects objects folder module name)
  if(CMAKE_C_COMPILER_LOADED)
    set(source "${folder}/$<CONFIG>/${name}_image.c")
  elseif(CMAKE_CXX_COMPILER_LOADED)
    set(source "${folder}/$<CONFIG>/${name}_image.cpp")
  else()
    message(FATAL_ERROR "pyptx_embed needs the host's C or CXX language: name one in project().")
  endif()
  set(templates "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed")
  configure_file("${templates}/image.h.in" "${folder}/${name}_image.h" @ONLY)
  _pyptx_toolkit_option(toolkit)
  add_custom_command(OUTPUT "${source}"
    COMMAND "${CMAKE_COMMAND}" -P "${templates}/WriteSource.cmake"
      "${name}" "$<TARGET_FILE:${module}>" "${source}" "${PyPTX_EXECUTABLE}" ${toolkit}
    DEPENDS "${module}" "$<TARGET_FILE:${module}>"
      "${templates}/WriteSource.cmake" "${templates}/image.c.in"
    COMMENT "Embedding ${module}"
    VERBATIM)
  add_library("${objects}" OBJECT EXCLUDE_FROM_ALL "${source}")
  # distcc would assemble on a machine that lacks the image, and LTO would read it too late.
  set_target_properties("${objects}" PROPERTIES
    C_COMPILER_LAUNCHER "" CXX_COMPILER_LAUNCHER "" RULE_LAUNCH_COMPILE ""
    CXX_SCAN_FOR_MODULES OFF POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)
  target_compile_options("${objects}" PRIVATE -fno-lto -w)
endfunction()

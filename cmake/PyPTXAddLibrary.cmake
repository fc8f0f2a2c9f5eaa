# pyptx_add_library(<name> [STATIC | OBJECT] [EXCLUDE_FROM_ALL] <source>...
#                   [ARCHITECTURES <arch>...])
function(pyptx_add_library name)
  _pyptx_parse_target_arguments("STATIC;OBJECT;SHARED;MODULE;INTERFACE" "" "")
  if(arg_SHARED OR arg_MODULE OR arg_INTERFACE OR (arg_STATIC AND arg_OBJECT))
    message(FATAL_ERROR "pyptx_add_library(${name}): a device library is either STATIC or OBJECT. "
      "pyptx_add_module makes what a host program loads, and add_library(INTERFACE) serves "
      "device targets as it is.")
  elseif(arg_OBJECT)
    add_library("${name}" OBJECT)
  else()
    add_library("${name}" STATIC)
  endif()
  _pyptx_make_device_target("${name}" library)
endfunction()

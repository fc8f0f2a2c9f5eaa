# pyptx_add_module(<name> [EXCLUDE_FROM_ALL] <source>... [ARCHITECTURES <arch>...]
#                  [FORMAT fatbin | cubin | ptx] [<link keywords>])
function(pyptx_add_module name)
  _pyptx_parse_linked_target_arguments(FORMAT)
  string(TOLOWER "${arg_FORMAT}" format)
  if(NOT DEFINED arg_FORMAT)
    set(format fatbin)
  elseif(NOT format MATCHES "^(fatbin|cubin|ptx)$")
    message(FATAL_ERROR
      "pyptx_add_module(${name}): unknown FORMAT '${arg_FORMAT}'; choose fatbin, cubin or ptx.")
  endif()
  _pyptx_add_linked_target("${name}" module)
  set_target_properties("${name}" PROPERTIES SUFFIX ".${format}" PYPTX_FORMAT "${format}")
endfunction()

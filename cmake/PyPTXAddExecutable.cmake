# pyptx_add_executable(<name> [EXCLUDE_FROM_ALL] <source>... [ARCHITECTURES <arch>...]
#                      [<link keywords>])
function(pyptx_add_executable name)
  _pyptx_parse_linked_target_arguments("")
  _pyptx_add_linked_target("${name}" program)
  set_target_properties("${name}" PROPERTIES SUFFIX "")
endfunction()

# A project whose CUDA compiler is ptxtool-nvcc: its own targets get the build type's policy, the
# policy file and their budgets.

function(_pyptx_finish_cuda_targets targets)
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  if(NOT "CUDA" IN_LIST languages)
    return()
  endif()
  foreach(target IN LISTS targets)
    _pyptx_take_variables("${target}" CMAKE_CUDA_COMPILER_TOOLKIT_ROOT CMAKE_BUILD_TYPE
      CMAKE_CONFIGURATION_TYPES PROJECT_SOURCE_DIR PyPTX_POLICY_FILE)
    # The folder that ptxtool-nvcc gives as its toolkit has this link.
    if(IS_SYMLINK "${CMAKE_CUDA_COMPILER_TOOLKIT_ROOT}/pyptx-toolkit")
      _pyptx_load_policies()
      set(options "")
      _pyptx_link_options(options "${target}" -Xptxtool=)
      target_compile_options("${target}" BEFORE PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${options}>")
      _pyptx_give_to_device_link("${target}" "${options}")
      _pyptx_export_compile_commands("${target}")
    endif()
  endforeach()
endfunction()

function(_pyptx_give_to_device_link target options)
  target_link_options("${target}" BEFORE PRIVATE "$<DEVICE_LINK:${options}>")
  set_property(TARGET "${target}" APPEND PROPERTY LINK_DEPENDS ${_PyPTX_POLICY_FILES})
endfunction()

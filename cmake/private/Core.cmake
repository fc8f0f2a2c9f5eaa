# What find_package(PyPTX) and the toolchain file share.
include_guard(GLOBAL)
cmake_policy(VERSION 3.25...4.5)

include("${CMAKE_CURRENT_LIST_DIR}/Settings.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Graph.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Architectures.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Sources.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/CompileFlags.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/CompileCommands.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Standards.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Launcher.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/LinkFlags.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/CudaLanguage.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Tests.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Finish.cmake")

_pyptx_choose_tools()
_pyptx_finish_later()

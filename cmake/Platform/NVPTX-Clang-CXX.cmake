include("${CMAKE_CURRENT_LIST_DIR}/NVPTX-Clang.cmake")
_pyptx_adjust_clang(CXX)

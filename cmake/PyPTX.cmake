# All that find_package(PyPTX) provides. docs/cmake-reference.md describes it.
#
# A pyptx_add_* call only creates a target in the device languages (private/Languages.cmake).
# Its sources, architectures and flags are settled at the end of the configure step
# (private/Finish.cmake), when every target and every link between targets is known.
include_guard(GLOBAL)
cmake_policy(VERSION 3.25...4.5)

include("${CMAKE_CURRENT_LIST_DIR}/private/Core.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/private/Languages.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/private/NewTarget.cmake")

include("${CMAKE_CURRENT_LIST_DIR}/PyPTXAddExecutable.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/PyPTXAddLibrary.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/PyPTXAddModule.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/PyPTXAddTest.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/PyPTXEmbed.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/PyPTXEnableOffloadLTO.cmake")

_pyptx_enable_languages()

# Lays out the wheel for scikit-build-core. Nothing is compiled.
cmake_minimum_required(VERSION 3.25...4.5)
if(NOT SKBUILD)
  message(FATAL_ERROR "Install PyPTX with 'pip install .'; examples/ has projects that use it.")
endif()
project(PyPTX VERSION ${SKBUILD_PROJECT_VERSION} LANGUAGES NONE)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(PyPTXConfigVersion.cmake
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)

# CMake looks in share/ beside every folder on PATH, and scikit-build-core follows the entry point
# to ptxtool/data. Both get the few files that ask ptxtool where the others are.
foreach(root IN ITEMS "${SKBUILD_DATA_DIR}/share/PyPTX" ptxtool/data)
  install(FILES cmake/PyPTXConfig.cmake cmake/PyPTXLocate.cmake
    "${PROJECT_BINARY_DIR}/PyPTXConfigVersion.cmake" DESTINATION "${root}/cmake")
  install(FILES toolchains/nvptx64.cmake DESTINATION "${root}/toolchains")
  install(DIRECTORY toolchains/offload DESTINATION "${root}/toolchains" USE_SOURCE_PERMISSIONS)
endforeach()
file(WRITE "${PROJECT_BINARY_DIR}/__init__.py" "")
install(FILES "${PROJECT_BINARY_DIR}/__init__.py" DESTINATION ptxtool/data)

# An editable install reads the rest from the checkout.
if(NOT SKBUILD_STATE STREQUAL "editable")
  install(DIRECTORY cmake toolchains DESTINATION ptxtool/data USE_SOURCE_PERMISSIONS)
endif()

# What each build type means for device code. Python and CMake both take it from here.
# docs/policies.md describes the keys, and how a file of your own changes them.

Debug:
  optimization: none
  debug_info: full
  device_tests: false

Release:
  optimization: O3
  debug_info: lines
  device_tests: true

RelWithDebInfo:
  optimization: O2
  debug_info: lines
  device_tests: true

MinSizeRel:
  optimization: size
  debug_info: none
  device_tests: true

// CUTLASS leaves out __grid_constant__ and Blackwell's instructions for clang, which has both.
// This folder is searched before any that a project names.
#pragma clang system_header
#include_next "cutlass/platform/platform.h"
#undef CUTLASS_CLANG_CUDA
#define CUTLASS_CLANG_CUDA 0

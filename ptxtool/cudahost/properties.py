"""The emulated GPU: one multiprocessor, with the limits of its architecture."""

import os

from ptxtool.device.occupancy import DEFAULT_SHARED, MULTIPROCESSORS, shared_on_request
from ptxtool.formats.cubin import RESERVED_SHARED

NAME, UUID = b"PyPTX emulator", b"PyPTX.emulator.0"
# What the machine can give, and no more than a small GPU has.
MEMORY = min(16 << 30, os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))


def of(architecture: int) -> list[tuple[str, str, int]]:
    """Each is the driver's attribute, a field of cudaDeviceProp or nothing, and the value. What is
    not listed is 0, which says that a feature is missing."""
    unit = MULTIPROCESSORS[architecture]
    return [
        ("COMPUTE_CAPABILITY_MAJOR", "major", architecture // 10),
        ("COMPUTE_CAPABILITY_MINOR", "minor", architecture % 10),
        ("MULTIPROCESSOR_COUNT", "multiProcessorCount", 1),
        ("WARP_SIZE", "warpSize", 32),
        ("MAX_THREADS_PER_BLOCK", "maxThreadsPerBlock", 1024),
        ("MAX_THREADS_PER_MULTIPROCESSOR", "maxThreadsPerMultiProcessor", 32 * unit.warps),
        ("MAX_BLOCKS_PER_MULTIPROCESSOR", "maxBlocksPerMultiProcessor", unit.blocks),
        ("MAX_BLOCK_DIM_X", "maxThreadsDim", 1024),
        ("MAX_BLOCK_DIM_Y", "maxThreadsDim", 1024),
        ("MAX_BLOCK_DIM_Z", "maxThreadsDim", 64),
        ("MAX_GRID_DIM_X", "maxGridSize", 2**31 - 1),
        ("MAX_GRID_DIM_Y", "maxGridSize", 65535),
        ("MAX_GRID_DIM_Z", "maxGridSize", 65535),
        ("MAX_REGISTERS_PER_BLOCK", "regsPerBlock", unit.block_registers),
        ("MAX_REGISTERS_PER_MULTIPROCESSOR", "regsPerMultiprocessor", 64 << 10),
        ("MAX_SHARED_MEMORY_PER_BLOCK", "sharedMemPerBlock", DEFAULT_SHARED),
        (
            "MAX_SHARED_MEMORY_PER_BLOCK_OPTIN",
            "sharedMemPerBlockOptin",
            shared_on_request(architecture),
        ),
        (
            "MAX_SHARED_MEMORY_PER_MULTIPROCESSOR",
            "sharedMemPerMultiprocessor",
            unit.shared_kib << 10,
        ),
        (
            "RESERVED_SHARED_MEMORY_PER_BLOCK",
            "reservedSharedMemPerBlock",
            RESERVED_SHARED * (architecture >= 80),
        ),
        ("TOTAL_CONSTANT_MEMORY", "totalConstMem", 64 << 10),
        ("MAX_PITCH", "memPitch", 2**31 - 1),
        ("TEXTURE_ALIGNMENT", "textureAlignment", 512),
        ("TEXTURE_PITCH_ALIGNMENT", "texturePitchAlignment", 32),
        ("L2_CACHE_SIZE", "l2CacheSize", 4 << 20),
        ("GLOBAL_MEMORY_BUS_WIDTH", "memoryBusWidth", 64),
        ("CLOCK_RATE", "", 1_000_000),  # in kHz: %clock counts nanoseconds
        ("MEMORY_CLOCK_RATE", "", 1_000_000),
        ("SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO", "", 1),
        ("GPU_OVERLAP", "", 1),
        ("ASYNC_ENGINE_COUNT", "asyncEngineCount", 1),
        ("UNIFIED_ADDRESSING", "unifiedAddressing", 1),
        ("CAN_MAP_HOST_MEMORY", "canMapHostMemory", 1),
        ("HOST_REGISTER_SUPPORTED", "hostRegisterSupported", 1),
        ("MANAGED_MEMORY", "managedMemory", 1),
        ("CONCURRENT_MANAGED_ACCESS", "concurrentManagedAccess", 1),
        ("MEMORY_POOLS_SUPPORTED", "memoryPoolsSupported", 1),
        ("COOPERATIVE_LAUNCH", "cooperativeLaunch", 1),
        ("STREAM_PRIORITIES_SUPPORTED", "streamPrioritiesSupported", 1),
        ("GLOBAL_L1_CACHE_SUPPORTED", "globalL1CacheSupported", 1),
        ("LOCAL_L1_CACHE_SUPPORTED", "localL1CacheSupported", 1),
    ]

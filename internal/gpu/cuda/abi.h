// What is used of the CUDA driver's interface, so that building needs no toolkit. tests/gpu/abi.c holds it against cuda.h.
#ifndef MPIGO_CUDA_ABI_H
#define MPIGO_CUDA_ABI_H

#include <stddef.h>
#include <stdint.h>

enum {
    MPIGO_CUDA_ERROR_NOT_READY = 600,
    MPIGO_CU_POINTER_ATTRIBUTE_CONTEXT = 1,
    MPIGO_CU_POINTER_ATTRIBUTE_MEMORY_TYPE = 2,
    MPIGO_CU_POINTER_ATTRIBUTE_BUFFER_ID = 7,
    MPIGO_CU_POINTER_ATTRIBUTE_IS_MANAGED = 8,
    MPIGO_CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL = 9,
    MPIGO_CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE = 10,
    MPIGO_CU_POINTER_ATTRIBUTE_RANGE_START_ADDR = 11,
    MPIGO_CU_POINTER_ATTRIBUTE_RANGE_SIZE = 12,
    MPIGO_CU_MEMORYTYPE_HOST = 1,
    MPIGO_CU_MEMORYTYPE_DEVICE = 2,
    MPIGO_CU_MEMORYTYPE_UNIFIED = 4,
    MPIGO_CU_STREAM_DEFAULT = 0,
    MPIGO_CU_STREAM_NON_BLOCKING = 1,
    MPIGO_CU_STREAM_CAPTURE_MODE_RELAXED = 2,
    MPIGO_CU_EVENT_DISABLE_TIMING = 2,
    MPIGO_CU_MEMHOSTREGISTER_PORTABLE = 1,
    MPIGO_CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS = 1,
};

struct mpigo_cuda_handle { unsigned char bytes[64]; }; // CUipcMemHandle

struct mpigo_cuda_copy { // CUDA_MEMCPY2D
    struct mpigo_cuda_side {
        size_t x, y;
        int type;
        uintptr_t host, device, array;
        size_t pitch;
    } from, to;
    size_t width, height;
};

#endif

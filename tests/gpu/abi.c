/* Compiles only if what the library declares of the driver agrees with the toolkit's cuda.h. */
#include "../../internal/gpu/cuda/abi.h"

#include <cuda.h>

#define SAME(name) _Static_assert((int)MPIGO_##name == (int)name, #name)
#define AT(ours, theirs) _Static_assert(offsetof(struct mpigo_cuda_copy, ours) == offsetof(CUDA_MEMCPY2D, theirs), #theirs)
#define IS(function, ...) _Static_assert(__builtin_types_compatible_p(typeof(function), CUresult(__VA_ARGS__)), #function)

SAME(CUDA_ERROR_NOT_READY);
SAME(CU_POINTER_ATTRIBUTE_CONTEXT);
SAME(CU_POINTER_ATTRIBUTE_MEMORY_TYPE);
SAME(CU_POINTER_ATTRIBUTE_BUFFER_ID);
SAME(CU_POINTER_ATTRIBUTE_IS_MANAGED);
SAME(CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL);
SAME(CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE);
SAME(CU_POINTER_ATTRIBUTE_RANGE_START_ADDR);
SAME(CU_POINTER_ATTRIBUTE_RANGE_SIZE);
SAME(CU_MEMORYTYPE_HOST);
SAME(CU_MEMORYTYPE_DEVICE);
SAME(CU_MEMORYTYPE_UNIFIED);
SAME(CU_STREAM_DEFAULT);
SAME(CU_STREAM_NON_BLOCKING);
SAME(CU_STREAM_CAPTURE_MODE_RELAXED);
SAME(CU_EVENT_DISABLE_TIMING);
SAME(CU_MEMHOSTREGISTER_PORTABLE);
SAME(CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);

_Static_assert(sizeof(struct mpigo_cuda_copy) == sizeof(CUDA_MEMCPY2D) && sizeof(struct mpigo_cuda_handle) == sizeof(CUipcMemHandle), "sizes");
AT(from.type, srcMemoryType); AT(from.device, srcDevice); AT(from.pitch, srcPitch);
AT(to.type, dstMemoryType); AT(to.device, dstDevice); AT(to.pitch, dstPitch);
AT(width, WidthInBytes); AT(height, Height);

/* Under the names that the library looks up. */
IS(cuCtxPushCurrent_v2, CUcontext);
IS(cuCtxPopCurrent_v2, CUcontext *);
IS(cuCtxGetId, CUcontext, unsigned long long *);
IS(cuThreadExchangeStreamCaptureMode, CUstreamCaptureMode *);
IS(cuPointerGetAttributes, unsigned, CUpointer_attribute *, void **, CUdeviceptr);
IS(cuGetErrorName, CUresult, const char **);
IS(cuDriverGetVersion, int *);
IS(cuDevicePrimaryCtxRetain, CUcontext *, CUdevice);
IS(cuDevicePrimaryCtxRelease_v2, CUdevice);
IS(cuStreamCreate, CUstream *, unsigned);
IS(cuMemcpyAsync, CUdeviceptr, CUdeviceptr, size_t, CUstream);
IS(cuMemcpy2DAsync_v2, const CUDA_MEMCPY2D *, CUstream);
IS(cuEventCreate, CUevent *, unsigned);
IS(cuEventRecord, CUevent, CUstream);
IS(cuEventQuery, CUevent);
IS(cuEventSynchronize, CUevent);
IS(cuMemHostRegister_v2, void *, size_t, unsigned);
IS(cuMemHostUnregister, void *);
IS(cuMemAlloc_v2, CUdeviceptr *, size_t);
IS(cuMemFree_v2, CUdeviceptr);
IS(cuMemGetInfo_v2, size_t *, size_t *);
IS(cuIpcGetMemHandle, CUipcMemHandle *, CUdeviceptr);
IS(cuIpcOpenMemHandle_v2, CUdeviceptr *, CUipcMemHandle, unsigned);
IS(cuIpcCloseMemHandle, CUdeviceptr);

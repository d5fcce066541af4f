/* The extensions by which programs written for Open MPI or MPICH ask about GPU buffers. */
#ifndef MPI_EXT_H
#define MPI_EXT_H

/* The library can take CUDA buffers. MPIX_Query_cuda_support says whether it can on this host. */
#define MPIX_CUDA_AWARE_SUPPORT 1
#define MPIX_ROCM_AWARE_SUPPORT 0

#define MPIX_GPU_SUPPORT_CUDA 0
#define MPIX_GPU_SUPPORT_ZE 1
#define MPIX_GPU_SUPPORT_HIP 2

#ifdef __cplusplus
extern "C" {
#endif

int MPIX_Query_cuda_support(void);
int MPIX_Query_hip_support(void);
int MPIX_Query_rocm_support(void);
int MPIX_Query_ze_support(void);
int MPIX_GPU_query_support(int gpu_type, int *is_supported);

#ifdef __cplusplus
}
#endif

#endif

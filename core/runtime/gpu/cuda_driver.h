/* SPDX-License-Identifier: MIT */
/* The part of NVIDIA's driver interface that Hone calls, so that building needs no toolkit.
   tests/cli/cuda_test.py holds each type and number against cuda.h. */
#pragma once

#include <stddef.h>

/* NOLINTBEGIN(readability-identifier-naming): the driver's names. */
struct CUctx_st;
struct CUfunc_st;
struct CUgraph_st;
struct CUgraphExec_st;
struct CUmod_st;
struct CUstream_st;
/* NOLINTEND(readability-identifier-naming) */

/* Each returns an unsigned status, 0 on success. A `_v2` is what cuda.h turns the plain name into. */
#define HONE_CUDA_FUNCTIONS(X)                                                                               \
  X(cuGetErrorString, unsigned, const char**)                                                                \
  X(cuInit, unsigned)                                                                                        \
  X(cuDeviceGet, int*, int)                                                                                  \
  X(cuDeviceGetName, char*, int, int)                                                                        \
  X(cuDeviceGetAttribute, int*, unsigned, int)                                                               \
  X(cuDevicePrimaryCtxRetain, struct CUctx_st**, int)                                                        \
  X(cuDevicePrimaryCtxRelease_v2, int)                                                                       \
  X(cuCtxPushCurrent_v2, struct CUctx_st*)                                                                   \
  X(cuCtxPopCurrent_v2, struct CUctx_st**)                                                                   \
  X(cuStreamCreate, struct CUstream_st**, unsigned)                                                          \
  X(cuStreamDestroy_v2, struct CUstream_st*)                                                                 \
  X(cuStreamSynchronize, struct CUstream_st*)                                                                \
  X(cuMemAlloc_v2, unsigned long long*, size_t)                                                              \
  X(cuMemFree_v2, unsigned long long)                                                                        \
  X(cuMemcpyHtoDAsync_v2, unsigned long long, const void*, size_t, struct CUstream_st*)                      \
  X(cuMemcpyDtoHAsync_v2, void*, unsigned long long, size_t, struct CUstream_st*)                            \
  X(cuModuleLoadDataEx, struct CUmod_st**, const void*, unsigned, unsigned*, void**)                         \
  X(cuModuleGetFunction, struct CUfunc_st**, struct CUmod_st*, const char*)                                  \
  X(cuModuleUnload, struct CUmod_st*)                                                                        \
  X(cuLaunchKernel, struct CUfunc_st*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
    struct CUstream_st*, void**, void**)                                                                     \
  X(cuStreamBeginCapture_v2, struct CUstream_st*, unsigned)                                                  \
  X(cuStreamEndCapture, struct CUstream_st*, struct CUgraph_st**)                                            \
  X(cuGraphInstantiateWithFlags, struct CUgraphExec_st**, struct CUgraph_st*, unsigned long long)            \
  X(cuGraphLaunch, struct CUgraphExec_st*, struct CUstream_st*)                                              \
  X(cuGraphExecDestroy, struct CUgraphExec_st*)                                                              \
  X(cuGraphDestroy, struct CUgraph_st*)

#define HONE_CUDA_NUMBERS(X)                            \
  X(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1)       \
  X(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 8) \
  X(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)       \
  X(CU_JIT_ERROR_LOG_BUFFER, 5)                         \
  X(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6)              \
  X(CU_STREAM_CAPTURE_MODE_THREAD_LOCAL, 1)             \
  X(CU_STREAM_NON_BLOCKING, 1)

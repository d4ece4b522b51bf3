/* SPDX-License-Identifier: MIT */
/* The part of OpenCL 1.2 that Hone calls, so that building needs no headers for it. Every object is a
 * pointer. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define HONE_OPENCL_FUNCTIONS(X)                                                                            \
  X(clGetPlatformIDs, int, unsigned, void**, unsigned*)                                                     \
  X(clGetDeviceIDs, int, void*, uint64_t, unsigned, void**, unsigned*)                                      \
  X(clGetDeviceInfo, int, void*, unsigned, size_t, void*, size_t*)                                          \
  X(clCreateContext, void*, const intptr_t*, unsigned, void* const*, void*, void*, int*)                    \
  X(clReleaseContext, int, void*)                                                                           \
  X(clCreateCommandQueue, void*, void*, void*, uint64_t, int*)                                              \
  X(clReleaseCommandQueue, int, void*)                                                                      \
  X(clCreateBuffer, void*, void*, uint64_t, size_t, void*, int*)                                            \
  X(clReleaseMemObject, int, void*)                                                                         \
  X(clEnqueueWriteBuffer, int, void*, void*, unsigned, size_t, size_t, const void*, unsigned, void*, void*) \
  X(clEnqueueReadBuffer, int, void*, void*, unsigned, size_t, size_t, void*, unsigned, void*, void*)        \
  X(clCreateProgramWithSource, void*, void*, unsigned, const char**, const size_t*, int*)                   \
  X(clBuildProgram, int, void*, unsigned, void* const*, const char*, void*, void*)                          \
  X(clGetProgramBuildInfo, int, void*, void*, unsigned, size_t, void*, size_t*)                             \
  X(clReleaseProgram, int, void*)                                                                           \
  X(clCreateKernel, void*, void*, const char*, int*)                                                        \
  X(clSetKernelArg, int, void*, unsigned, size_t, const void*)                                              \
  X(clReleaseKernel, int, void*)                                                                            \
  X(clEnqueueNDRangeKernel, int, void*, void*, unsigned, const size_t*, const size_t*, const size_t*,       \
    unsigned, void*, void*)                                                                                 \
  X(clFinish, int, void*)

#define HONE_OPENCL_NUMBERS(X)                   \
  X(CL_DEVICE_TYPE_CPU, 1 << 1)                  \
  X(CL_DEVICE_TYPE_GPU, 1 << 2)                  \
  X(CL_DEVICE_TYPE_ACCELERATOR, 1 << 3)          \
  X(CL_DEVICE_MAX_COMPUTE_UNITS, 0x1002)         \
  X(CL_DEVICE_MAX_WORK_GROUP_SIZE, 0x1004)       \
  X(CL_DEVICE_SINGLE_FP_CONFIG, 0x101B)          \
  X(CL_DEVICE_LOCAL_MEM_SIZE, 0x1023)            \
  X(CL_DEVICE_NAME, 0x102B)                      \
  X(CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, 1 << 7) \
  X(CL_CONTEXT_PLATFORM, 0x1084)                 \
  X(CL_MEM_READ_WRITE, 1 << 0)                   \
  X(CL_PROGRAM_BUILD_LOG, 0x1183)

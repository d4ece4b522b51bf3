/* SPDX-License-Identifier: MIT */
/* A GPU through NVIDIA's driver. A recording is a CUDA graph. */
#include <stdio.h>
#include <stdlib.h>

#include "runtime/error.h"
#include "runtime/gpu/api.h"
#include "runtime/gpu/cuda_driver.h"

#define AS_MEMBER(name, ...) unsigned (*name)(__VA_ARGS__); /* NOLINT(bugprone-macro-parentheses) */
#define AS_TEXT(name, ...) #name,
#define AS_ENUMERATOR(name, value) name = (value),

enum { HONE_CUDA_NUMBERS(AS_ENUMERATOR) };
enum { kEntryBytes = 32, kLogBytes = 512 };

struct Driver {
  HONE_CUDA_FUNCTIONS(AS_MEMBER)
};

struct Cuda {
  struct Driver driver;
  int device;
  struct CUctx_st* context; /* The primary one, which the program's other users of CUDA share. */
  struct CUstream_st* stream;
};

static int fails(const struct Cuda* gpu, unsigned status, const char* function) {
  if (status == 0) {
    return 0;
  }
  const char* reason = NULL;
  gpu->driver.cuGetErrorString(status, &reason);
  return hone_rt_fail("CUDA: %s (error %u in %s)", reason != NULL ? reason : "unknown error", status,
                      function);
}

#define FAILS(name, ...) fails(gpu, gpu->driver.name(__VA_ARGS__), #name)

/* The caller's thread keeps whatever context it had. Should this fail, so does the next call. */
static void enter(const struct Cuda* gpu) { gpu->driver.cuCtxPushCurrent_v2(gpu->context); }

static int leave(const struct Cuda* gpu, int hasFailed) {
  struct CUctx_st* own = NULL;
  gpu->driver.cuCtxPopCurrent_v2(&own);
  return hasFailed;
}

static unsigned long long pointerTo(struct hone_gpu_address address) {
  return (uintptr_t)address.memory + address.offset;
}

static void closeGpu(void* state) {
  struct Cuda* gpu = state;
  if (gpu->stream != NULL) {
    enter(gpu);
    gpu->driver.cuStreamDestroy_v2(gpu->stream);
    leave(gpu, 0);
  }
  if (gpu->context != NULL) {
    gpu->driver.cuDevicePrimaryCtxRelease_v2(gpu->device);
  }
  free(gpu);
}

static int askFor(const struct Cuda* gpu, unsigned attribute, int64_t* value) {
  int answer = 0;
  const int hasFailed = FAILS(cuDeviceGetAttribute, &answer, attribute, gpu->device);
  *value = answer;
  return hasFailed;
}

static void* openGpu(struct hone_gpu_facts* facts) {
  static const char* const kNames[] = {HONE_CUDA_FUNCTIONS(AS_TEXT)};
  struct Cuda* gpu = calloc(1, sizeof *gpu);
  if (gpu == NULL) {
    hone_rt_fail("out of memory");
    return NULL;
  }
  int hasFailed =
      hone_rt_load_driver("libcuda.so.1", "install NVIDIA's driver, 470 or later, or use another --target",
                          kNames, sizeof kNames / sizeof kNames[0], &gpu->driver) ||
      FAILS(cuInit, 0) || FAILS(cuDeviceGet, &gpu->device, 0) ||
      FAILS(cuDeviceGetName, facts->name, kHoneGpuNameBytes, gpu->device) ||
      askFor(gpu, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &facts->multiprocessors) ||
      askFor(gpu, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, &facts->threadsPerBlock) ||
      askFor(gpu, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, &facts->sharedBytes) ||
      FAILS(cuDevicePrimaryCtxRetain, &gpu->context, gpu->device);
  if (!hasFailed) {
    enter(gpu);
    hasFailed = leave(gpu, FAILS(cuStreamCreate, &gpu->stream, CU_STREAM_NON_BLOCKING));
  }
  if (hasFailed) {
    closeGpu(gpu);
    return NULL;
  }
  return gpu;
}

static void* allocate(void* state, int64_t bytes) {
  const struct Cuda* gpu = state;
  unsigned long long memory = 0;
  enter(gpu);
  /* NOLINTNEXTLINE(performance-no-int-to-ptr): it is only handed back. */
  return leave(gpu, FAILS(cuMemAlloc_v2, &memory, bytes)) ? NULL : (void*)(uintptr_t)memory;
}

static void release(void* state, void* memory) {
  const struct Cuda* gpu = state;
  enter(gpu);
  gpu->driver.cuMemFree_v2((uintptr_t)memory);
  leave(gpu, 0);
}

/* The driver may or may not have finished with the host's memory when an asynchronous copy returns. */
static int upload(void* state, struct hone_gpu_address to, const void* from, int64_t bytes) {
  const struct Cuda* gpu = state;
  enter(gpu);
  return leave(gpu, FAILS(cuMemcpyHtoDAsync_v2, pointerTo(to), from, bytes, gpu->stream) ||
                        FAILS(cuStreamSynchronize, gpu->stream));
}

static int download(void* state, void* to, struct hone_gpu_address from, int64_t bytes) {
  const struct Cuda* gpu = state;
  enter(gpu);
  return leave(gpu, FAILS(cuMemcpyDtoHAsync_v2, to, pointerTo(from), bytes, gpu->stream) ||
                        FAILS(cuStreamSynchronize, gpu->stream));
}

static void* load(void* state, const char* source) {
  const struct Cuda* gpu = state;
  char log[kLogBytes] = "";
  unsigned options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void* values[] = {log, (void*)sizeof log}; /* NOLINT(performance-no-int-to-ptr): as the driver wants it. */
  struct CUmod_st* module = NULL;
  enter(gpu);
  if (!leave(gpu, FAILS(cuModuleLoadDataEx, &module, source, 2, options, values))) {
    return module;
  }
  if (log[0] != 0) {
    hone_rt_fail("CUDA cannot compile a kernel: %s", log);
  }
  return NULL;
}

static void unload(void* state, void* program) {
  const struct Cuda* gpu = state;
  enter(gpu);
  gpu->driver.cuModuleUnload(program);
  leave(gpu, 0);
}

static int findFunction(const struct Cuda* gpu, const struct hone_gpu_launch* launch,
                        struct CUfunc_st** function) {
  char entry[kEntryBytes];
  (void)snprintf(entry, sizeof entry, HONE_GPU_ENTRY "%ld", launch->entry);
  return FAILS(cuModuleGetFunction, function, launch->program, entry);
}

static int enqueue(const struct Cuda* gpu, const struct hone_gpu_launch* launch, struct CUfunc_st* function) {
  unsigned long long pointers[kHoneGpuMaxArguments];
  void* parameters[kHoneGpuMaxArguments];
  for (int64_t i = 0; i < launch->argumentCount; ++i) {
    pointers[i] = pointerTo(launch->arguments[i]);
    parameters[i] = &pointers[i];
  }
  return FAILS(cuLaunchKernel, function, launch->blocks, 1, 1, launch->threads, 1, 1, 0, gpu->stream,
               parameters, NULL);
}

static int capture(const struct Cuda* gpu, const struct hone_gpu_launch* launches, int64_t count,
                   struct CUfunc_st** functions, struct CUgraph_st** graph) {
  /* Finding a function may load it, which allocates, and that is forbidden during a capture. */
  for (int64_t i = 0; i < count; ++i) {
    if (findFunction(gpu, &launches[i], &functions[i])) {
      return 1;
    }
  }
  if (FAILS(cuStreamBeginCapture_v2, gpu->stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL)) {
    return 1;
  }
  for (int64_t i = 0; i < count; ++i) {
    if (enqueue(gpu, &launches[i], functions[i])) {
      gpu->driver.cuStreamEndCapture(gpu->stream, graph);
      return 1;
    }
  }
  return FAILS(cuStreamEndCapture, gpu->stream, graph);
}

static void* record(void* state, const struct hone_gpu_launch* launches, int64_t count) {
  const struct Cuda* gpu = state;
  struct CUfunc_st** functions = (struct CUfunc_st**)calloc(count + 1, sizeof *functions);
  if (functions == NULL) {
    hone_rt_fail("out of memory");
    return NULL;
  }
  struct CUgraph_st* graph = NULL;
  struct CUgraphExec_st* recording = NULL;
  enter(gpu);
  const int hasFailed = capture(gpu, launches, count, functions, &graph) ||
                        FAILS(cuGraphInstantiateWithFlags, &recording, graph, 0);
  if (graph != NULL) {
    gpu->driver.cuGraphDestroy(graph);
  }
  free((void*)functions);
  return leave(gpu, hasFailed) ? NULL : recording;
}

static void forget(void* state, void* recording) {
  const struct Cuda* gpu = state;
  enter(gpu);
  gpu->driver.cuGraphExecDestroy(recording);
  leave(gpu, 0);
}

static int replay(void* state, void* recording) {
  const struct Cuda* gpu = state;
  enter(gpu);
  return leave(gpu, FAILS(cuGraphLaunch, recording, gpu->stream));
}

static int waitForGpu(void* state) {
  const struct Cuda* gpu = state;
  enter(gpu);
  return leave(gpu, FAILS(cuStreamSynchronize, gpu->stream));
}

const struct hone_gpu_api hone_rt_cuda = {openGpu, closeGpu, allocate, release, upload, download,
                                          load,    unload,   record,   forget,  replay, waitForGpu};

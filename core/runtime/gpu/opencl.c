/* SPDX-License-Identifier: MIT */
/* A device through OpenCL. A kernel takes each address as a buffer and an offset. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/error.h"
#include "runtime/gpu/api.h"
#include "runtime/gpu/opencl_driver.h"

#define AS_MEMBER(name, result, ...) result (*name)(__VA_ARGS__); /* NOLINT(bugprone-macro-parentheses) */
#define AS_TEXT(name, ...) #name,
#define AS_ENUMERATOR(name, value) name = (value),

enum { HONE_OPENCL_NUMBERS(AS_ENUMERATOR) };
enum { kEntryBytes = 32, kMostListed = 32, kLogBytes = 1 << 16 };

struct Driver {
  HONE_OPENCL_FUNCTIONS(AS_MEMBER)
};

struct OpenCl {
  struct Driver driver;
  void* platform;
  void* device;
  void* context;
  void* queue;
  const char* buildOptions;
};

/* A recording is a list of these, with their arguments set, up to one with no kernel. */
struct Recorded {
  void* kernel;
  size_t items;
  size_t groupSize;
};

static int fails(int status, const char* what) {
  return status != 0 ? hone_rt_fail("OpenCL cannot %s (error %d)", what, status) : 0;
}

static int askFor(const struct OpenCl* gpu, unsigned property, size_t bytes, void* value) {
  return fails(gpu->driver.clGetDeviceInfo(gpu->device, property, bytes, value, NULL), "describe its device");
}

static int findDevice(struct OpenCl* gpu, uint64_t types, const char* wanted, char* name) {
  void* platforms[kMostListed];
  unsigned platformCount = 0;
  if (gpu->driver.clGetPlatformIDs(kMostListed, platforms, &platformCount) != 0) {
    return 0;
  }
  for (unsigned i = 0; i < platformCount && i < kMostListed; ++i) {
    void* devices[kMostListed];
    unsigned count = 0;
    const int status = gpu->driver.clGetDeviceIDs(platforms[i], types, kMostListed, devices, &count);
    for (unsigned k = 0; status == 0 && k < count && k < kMostListed; ++k) {
      gpu->platform = platforms[i];
      gpu->device = devices[k];
      if (!askFor(gpu, CL_DEVICE_NAME, kHoneGpuNameBytes, name) && strstr(name, wanted) != NULL) {
        return 1;
      }
    }
  }
  return 0;
}

static int chooseDevice(struct OpenCl* gpu, struct hone_gpu_facts* facts) {
  const char* wanted = getenv("HONE_OPENCL_DEVICE");
  wanted = wanted != NULL ? wanted : "";
  if (!findDevice(gpu, CL_DEVICE_TYPE_GPU, wanted, facts->name) &&
      !findDevice(gpu, CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CPU, wanted, facts->name)) {
    return wanted[0] != 0
               ? hone_rt_fail("no OpenCL device has '%s' in its name; check HONE_OPENCL_DEVICE", wanted)
               : hone_rt_fail("there is no OpenCL device; install the GPU's driver, or use another --target");
  }
  unsigned units = 0;
  uint64_t floats = 0;
  const int hasFailed = askFor(gpu, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units) ||
                        askFor(gpu, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof(size_t), &facts->threadsPerBlock) ||
                        askFor(gpu, CL_DEVICE_LOCAL_MEM_SIZE, sizeof(uint64_t), &facts->sharedBytes) ||
                        askFor(gpu, CL_DEVICE_SINGLE_FP_CONFIG, sizeof floats, &floats);
  facts->multiprocessors = units;
  gpu->buildOptions = (floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0
                          ? "-w -cl-fp32-correctly-rounded-divide-sqrt"
                          : "-w";
  return hasFailed;
}

static void closeGpu(void* state) {
  struct OpenCl* gpu = state;
  if (gpu->queue != NULL) {
    gpu->driver.clReleaseCommandQueue(gpu->queue);
  }
  if (gpu->context != NULL) {
    gpu->driver.clReleaseContext(gpu->context);
  }
  free(gpu);
}

static int connect(struct OpenCl* gpu) {
  const intptr_t properties[] = {CL_CONTEXT_PLATFORM, (intptr_t)gpu->platform, 0};
  int status = 0;
  gpu->context = gpu->driver.clCreateContext(properties, 1, &gpu->device, NULL, NULL, &status);
  if (status == 0) {
    gpu->queue = gpu->driver.clCreateCommandQueue(gpu->context, gpu->device, 0, &status);
  }
  return fails(status, "open its device");
}

static void* openGpu(struct hone_gpu_facts* facts) {
  static const char* const kNames[] = {HONE_OPENCL_FUNCTIONS(AS_TEXT)};
  struct OpenCl* gpu = calloc(1, sizeof *gpu);
  if (gpu == NULL) {
    hone_rt_fail("out of memory");
    return NULL;
  }
  if (hone_rt_load_driver("libOpenCL.so.1", "install OpenCL for the GPU, or use another --target", kNames,
                          sizeof kNames / sizeof kNames[0], &gpu->driver) ||
      chooseDevice(gpu, facts) || connect(gpu)) {
    closeGpu(gpu);
    return NULL;
  }
  return gpu;
}

static void* allocate(void* state, int64_t bytes) {
  const struct OpenCl* gpu = state;
  int status = 0;
  void* memory = gpu->driver.clCreateBuffer(gpu->context, CL_MEM_READ_WRITE, bytes, NULL, &status);
  if (status != 0) {
    hone_rt_fail("OpenCL cannot get %ld bytes of the device's memory (error %d)", bytes, status);
  }
  return memory;
}

static void release(void* state, void* memory) { ((struct OpenCl*)state)->driver.clReleaseMemObject(memory); }

static int upload(void* state, struct hone_gpu_address to, const void* from, int64_t bytes) {
  const struct OpenCl* gpu = state;
  return fails(
      gpu->driver.clEnqueueWriteBuffer(gpu->queue, to.memory, 1, to.offset, bytes, from, 0, NULL, NULL),
      "copy to its device");
}

static int download(void* state, void* to, struct hone_gpu_address from, int64_t bytes) {
  const struct OpenCl* gpu = state;
  return fails(
      gpu->driver.clEnqueueReadBuffer(gpu->queue, from.memory, 1, from.offset, bytes, to, 0, NULL, NULL),
      "copy from its device");
}

static void unload(void* state, void* program) { ((struct OpenCl*)state)->driver.clReleaseProgram(program); }

static void* load(void* state, const char* source) {
  const struct OpenCl* gpu = state;
  int status = 0;
  void* program = gpu->driver.clCreateProgramWithSource(gpu->context, 1, &source, NULL, &status);
  if (fails(status, "take a kernel")) {
    return NULL;
  }
  status = gpu->driver.clBuildProgram(program, 1, &gpu->device, gpu->buildOptions, NULL, NULL);
  if (status == 0) {
    return program;
  }
  char* log = calloc(kLogBytes + 1, 1);
  gpu->driver.clGetProgramBuildInfo(program, gpu->device, CL_PROGRAM_BUILD_LOG, kLogBytes, log, NULL);
  hone_rt_fail("OpenCL cannot compile a kernel (error %d): %s", status, log != NULL ? log : "");
  free(log);
  unload(state, program);
  return NULL;
}

static void forget(void* state, void* recording) {
  for (const struct Recorded* step = recording; step->kernel != NULL; ++step) {
    ((struct OpenCl*)state)->driver.clReleaseKernel(step->kernel);
  }
  free(recording);
}

static int prepare(const struct OpenCl* gpu, const struct hone_gpu_launch* launch, struct Recorded* step) {
  char entry[kEntryBytes];
  (void)snprintf(entry, sizeof entry, HONE_GPU_ENTRY "%ld", launch->entry);
  int status = 0;
  *step = (struct Recorded){gpu->driver.clCreateKernel(launch->program, entry, &status),
                            launch->blocks * launch->threads, launch->threads};
  for (int64_t i = 0; i < launch->argumentCount && status == 0; ++i) {
    const struct hone_gpu_address* address = &launch->arguments[i];
    status = gpu->driver.clSetKernelArg(step->kernel, 2 * i, sizeof(void*), (const void*)&address->memory);
    if (status == 0) {
      status = gpu->driver.clSetKernelArg(step->kernel, 2 * i + 1, sizeof address->offset, &address->offset);
    }
  }
  return fails(status, "set a kernel up");
}

static void* record(void* state, const struct hone_gpu_launch* launches, int64_t count) {
  struct Recorded* recording = calloc(count + 1, sizeof *recording);
  if (recording == NULL) {
    hone_rt_fail("out of memory");
    return NULL;
  }
  for (int64_t i = 0; i < count; ++i) {
    if (prepare(state, &launches[i], &recording[i])) {
      forget(state, recording);
      return NULL;
    }
  }
  return recording;
}

static int replay(void* state, void* recording) {
  const struct OpenCl* gpu = state;
  for (const struct Recorded* step = recording; step->kernel != NULL; ++step) {
    const int status = gpu->driver.clEnqueueNDRangeKernel(gpu->queue, step->kernel, 1, NULL, &step->items,
                                                          &step->groupSize, 0, NULL, NULL);
    if (status != 0) {
      return hone_rt_fail(
          "OpenCL cannot start a kernel in groups of %zu (error %d); compile it on this machine",
          step->groupSize, status);
    }
  }
  return 0;
}

static int waitForGpu(void* state) {
  const struct OpenCl* gpu = state;
  return fails(gpu->driver.clFinish(gpu->queue), "finish a kernel");
}

const struct hone_gpu_api hone_rt_opencl = {openGpu, closeGpu, allocate, release, upload, download,
                                            load,    unload,   record,   forget,  replay, waitForGpu};

// Takes the place of libcuda.so.1 in tests, and is as strict as NVIDIA's documentation allows: nothing
// happens until a stream is waited for, a call needs a current context, and a capture forbids all else. Its
// times mean nothing.

#include <bit>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "tests/cuda_stand_in/ptx.h"

namespace {

enum Status : uint16_t {
  kSuccess = 0,
  kInvalidValue = 1,
  kOutOfMemory = 2,
  kNoDevice = 100,
  kInvalidContext = 201,
  kInvalidPtx = 218,
  kNotFound = 500,
  kIllegalAddress = 700,
  kForbiddenInCapture = 900,
};

constexpr size_t kAlignment = 256;
constexpr size_t kMemoryBytes = size_t{2} << 30;

using Work = std::vector<std::function<void()>>;
using Module = std::map<std::string, ptx::Function>;

struct Stream {
  Work queued;
  std::optional<Work> captured;
};

struct State {
  std::mutex mutex;
  std::map<uint64_t, size_t> allocations;
  int liveObjects = 0;
  int graphLaunches = 0;
  int copies = 0;
  bool isSpoilt = false;
};

State& state() {
  static State instance;
  return instance;
}

thread_local int contextDepth = 0;
thread_local bool isCapturing = false;

bool isAllocated(uint64_t address, size_t bytes) {
  auto allocation = state().allocations.upper_bound(address);
  return allocation != state().allocations.begin() &&
         address + bytes <= (--allocation)->first + allocation->second;
}

// `objects` is how many the call makes, or gives back.
template <typename Call>
unsigned inContext(int objects, const Call& call, bool mayBeInCapture = false) {
  const std::scoped_lock lock(state().mutex);
  const Status status = contextDepth == 0                ? kInvalidContext
                        : state().isSpoilt               ? kIllegalAddress
                        : isCapturing && !mayBeInCapture ? kForbiddenInCapture
                                                         : call();
  state().liveObjects += status == kSuccess ? objects : 0;
  return status;
}

template <typename Object>
unsigned destroy(Object* object) {
  return inContext(-1, [&] {
    delete object;
    return kSuccess;
  });
}

unsigned copy(void* to, const void* from, uint64_t onDevice, size_t bytes, Stream* stream) {
  return inContext(0, [&] {
    ++state().copies;
    stream->queued.emplace_back([=] { std::memcpy(to, from, bytes); });
    return isAllocated(onDevice, bytes) ? kSuccess : kInvalidValue;
  });
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the driver's names.
extern "C" {

int standInLiveObjects() { return state().liveObjects; }
int standInGraphLaunches() { return state().graphLaunches; }
int standInCopies() { return state().copies; }

unsigned cuGetErrorString(unsigned status, const char** text) {
  *text = status == kNoDevice      ? "no CUDA-capable device is detected"
          : status == kOutOfMemory ? "out of memory"
                                   : "the stand-in refuses";
  return kSuccess;
}

unsigned cuInit(unsigned flags) {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  return flags != 0 ? kInvalidValue : visible != nullptr && visible[0] == 0 ? kNoDevice : kSuccess;
}

unsigned cuDeviceGet(int* device, int number) {
  *device = number;
  return kSuccess;
}

unsigned cuDeviceGetName(char* name, int bytes, int /*device*/) {
  return std::snprintf(name, bytes, "Stand-in") < bytes ? kSuccess : kInvalidValue;
}

unsigned cuDeviceGetAttribute(int* value, unsigned attribute, int /*device*/) {
  const std::map<unsigned, int> known{{1, 1024}, {8, 49152}, {16, 132}};
  *value = known.contains(attribute) ? known.at(attribute) : 0;
  return *value != 0 ? kSuccess : kInvalidValue;
}

unsigned cuDevicePrimaryCtxRetain(void** context, int /*device*/) {
  const std::scoped_lock lock(state().mutex);
  ++state().liveObjects;
  *context = &state();
  return kSuccess;
}

unsigned cuDevicePrimaryCtxRelease_v2(int /*device*/) {
  const std::scoped_lock lock(state().mutex);
  state().liveObjects -= contextDepth == 0 ? 1 : 0;
  return kSuccess;
}

unsigned cuCtxPushCurrent_v2(void* context) {
  contextDepth += context == &state() ? 1 : 0;
  return context == &state() ? kSuccess : kInvalidContext;
}

unsigned cuCtxPopCurrent_v2(void** context) {
  *context = &state();
  return contextDepth-- > 0 ? kSuccess : kInvalidContext;
}

unsigned cuStreamCreate(Stream** stream, unsigned /*flags*/) {
  return inContext(1, [&] {
    *stream = new Stream;
    return kSuccess;
  });
}

unsigned cuStreamDestroy_v2(Stream* stream) { return destroy(stream); }

unsigned cuStreamSynchronize(Stream* stream) {
  return inContext(0, [&] {
    try {
      for (const std::function<void()>& work : std::exchange(stream->queued, {})) {
        work();
      }
    } catch (const std::exception& error) {
      state().isSpoilt = std::fprintf(stderr, "stand-in: %s\n", error.what()) != 0;
    }
    return state().isSpoilt ? kIllegalAddress : kSuccess;
  });
}

unsigned cuMemAlloc_v2(uint64_t* pointer, size_t bytes) {
  return inContext(1, [&] {
    if (bytes == 0 || bytes > kMemoryBytes) {
      return bytes == 0 ? kInvalidValue : kOutOfMemory;
    }
    void* memory = std::aligned_alloc(kAlignment, (bytes / kAlignment + 1) * kAlignment);
    *pointer = std::bit_cast<uint64_t>(std::memset(memory, -1, bytes));
    state().allocations[*pointer] = bytes;
    return kSuccess;
  });
}

unsigned cuMemFree_v2(uint64_t pointer) {
  return inContext(-1, [&] {
    std::free(std::bit_cast<void*>(pointer));
    return state().allocations.erase(pointer) == 1 ? kSuccess : kInvalidValue;
  });
}

unsigned cuMemcpyHtoDAsync_v2(uint64_t to, const void* from, size_t bytes, Stream* stream) {
  return copy(std::bit_cast<void*>(to), from, to, bytes, stream);
}

unsigned cuMemcpyDtoHAsync_v2(void* to, uint64_t from, size_t bytes, Stream* stream) {
  return copy(to, std::bit_cast<void*>(from), from, bytes, stream);
}

unsigned cuModuleLoadDataEx(Module** module, const char* text, unsigned count, const unsigned* options,
                            void** values) {
  return inContext(1, [&] {
    try {
      *module = new Module(ptx::parse(text));
    } catch (const std::exception& error) {
      const bool hasLog = count == 2 && options[0] == 5 && options[1] == 6;
      return hasLog && std::snprintf(static_cast<char*>(values[0]), std::bit_cast<size_t>(values[1]), "%s",
                                     error.what()) > 0
                 ? kInvalidPtx
                 : kInvalidValue;
    }
    return kSuccess;
  });
}

unsigned cuModuleGetFunction(const ptx::Function** function, const Module* module, const char* name) {
  return inContext(0, [&] {
    *function = module->contains(name) ? &module->at(name) : nullptr;
    return *function != nullptr ? kSuccess : kNotFound;
  });
}

unsigned cuModuleUnload(Module* module) { return destroy(module); }

unsigned cuLaunchKernel(const ptx::Function* function, unsigned blocks, unsigned blocksY, unsigned blocksZ,
                        unsigned threads, unsigned threadsY, unsigned threadsZ, unsigned sharedBytes,
                        Stream* stream, void** parameters, void** extra) {
  const auto enqueue = [&] {
    if (blocks == 0 || threads == 0 || threads > function->maxThreads || function->sharedBytes > 49152 ||
        blocksY * blocksZ * threadsY * threadsZ != 1 || sharedBytes != 0 || extra != nullptr) {
      return kInvalidValue;
    }
    std::vector<uint64_t> values(function->parameters);
    for (size_t i = 0; i < values.size(); ++i) {
      values[i] = *static_cast<uint64_t*>(parameters[i]);
    }
    (stream->captured ? *stream->captured : stream->queued).emplace_back([=] {
      ptx::launch(*function, blocks, threads, values, isAllocated);
    });
    return kSuccess;
  };
  return inContext(0, enqueue, true);
}

unsigned cuStreamBeginCapture_v2(Stream* stream, unsigned /*mode*/) {
  return inContext(0, [&] {
    stream->captured.emplace();
    isCapturing = true;
    return kSuccess;
  });
}

unsigned cuStreamEndCapture(Stream* stream, Work** graph) {
  const auto end = [&] {
    if (!std::exchange(isCapturing, false)) {
      return kInvalidValue;
    }
    *graph = new Work(*std::exchange(stream->captured, {}));
    return kSuccess;
  };
  return inContext(1, end, true);
}

unsigned cuGraphInstantiateWithFlags(Work** recording, const Work* graph, uint64_t /*flags*/) {
  return inContext(1, [&] {
    *recording = new Work(*graph);
    return kSuccess;
  });
}

unsigned cuGraphLaunch(const Work* recording, Stream* stream) {
  return inContext(0, [&] {
    ++state().graphLaunches;
    stream->queued.insert(stream->queued.end(), recording->begin(), recording->end());
    return kSuccess;
  });
}

unsigned cuGraphExecDestroy(Work* recording) { return destroy(recording); }

unsigned cuGraphDestroy(Work* graph) { return destroy(graph); }
}
// NOLINTEND(readability-identifier-naming)

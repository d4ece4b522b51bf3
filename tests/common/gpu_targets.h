#pragma once

#include <dlfcn.h>

#include "codegen/targets.h"
#include "support/error.h"

namespace hone {

// The loader then takes the stand-in for any later mention of libcuda.so.1.
inline Target cudaStandIn() {
  expect(dlopen(HONE_BIN_DIR "/../tests/cuda_stand_in/libcuda.so.1", RTLD_NOW) != nullptr,
         "the stand-in is built");
  return resolveTarget("cuda");
}

inline Target openCl() {
  Target target = resolveTarget("opencl");
  requireRunnable(target, "");
  return target;
}

}  // namespace hone

/* SPDX-License-Identifier: MIT */
#include <dlfcn.h>
#include <string.h>

#include "runtime/error.h"
#include "runtime/gpu/api.h"

int hone_rt_load_driver(const char* library, const char* advice, const char* const* names, int count,
                        void* functions) {
  void* handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
  if (handle == NULL) {
    return hone_rt_fail("the GPU's driver cannot be loaded (%s); %s", dlerror(), advice);
  }
  for (int i = 0; i < count; ++i) {
    void* function = dlsym(handle, names[i]);
    if (function == NULL) {
      return hone_rt_fail("%s is too old, as it lacks %s; %s", library, names[i], advice);
    }
    memcpy((char*)functions + i * sizeof function, (const void*)&function, sizeof function);
  }
  return 0;
}

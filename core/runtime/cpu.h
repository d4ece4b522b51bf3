/* SPDX-License-Identifier: MIT */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* By LLVM's name: 1 if this CPU and system support the extension, 0 if not, -1 if it cannot be checked.
   Generated code uses only extensions that can be. */
int hone_rt_cpu_has(const char* feature);

#ifdef __cplusplus
}
#endif

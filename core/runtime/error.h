/* SPDX-License-Identifier: MIT */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

enum { kHoneErrorBytes = 1024 };

/* NOLINTBEGIN(readability-identifier-naming): C has no namespaces. */
/* Sets this thread's error. Like the runtime's other functions when they fail, it returns 1. */
__attribute__((format(printf, 1, 2))) int hone_rt_fail(const char* format, ...);
const char* hone_rt_last_error(void);
/* NOLINTEND(readability-identifier-naming) */

#ifdef __cplusplus
}
#endif

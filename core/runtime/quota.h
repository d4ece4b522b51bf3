/* SPDX-License-Identifier: MIT */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* The tightest CPU quota of this process's control groups (version 1 or 2) and of those above them, rounded
   up to whole cores, or `cores` if that is less. `root` is the folder that holds proc/ and sys/. */
int hone_rt_cores_within_quota(const char* root, int cores);

#ifdef __cplusplus
}
#endif

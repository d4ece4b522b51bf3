/* SPDX-License-Identifier: MIT */
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(readability-identifier-naming): C has no namespaces. */
/* A block that grows on demand. */
struct hone_memory {
  char* address;
  int64_t bytes;
  int isOwn; /* It has outgrown its place in the arena. */
};

/* Moves it to a new block of at least `bytes`, with its first `kept`. A failure leaves it as it was. The
   caller releases the old block once nothing points to it, so that a child which another thread forks
   meanwhile inherits a session that it can use. */
int hone_rt_grow(struct hone_memory* memory, int64_t bytes, int64_t kept);
void hone_rt_release(struct hone_memory memory); /* Unless it is a part of the arena. */

/* madvise, for the whole pages in the range. The system may decline it. */
void hone_rt_advise(char* start, int64_t bytes, int advice);
/* With small pages, the faults and the misses in the address cache take a share of the time. */
void hone_rt_prefer_huge_pages(char* start, int64_t bytes);
/* NOLINTEND(readability-identifier-naming) */

#ifdef __cplusplus
}
#endif

/* SPDX-License-Identifier: MIT */
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct hone_pool;

/* What a kernel runs with. Generated code reads `threadScratch` and `sharedScratch` by position. */
struct hone_context {
  void* threadScratch; /* The calling thread's; the other threads' follow it. */
  void* sharedScratch;
  int64_t threadScratchBytes;
  struct hone_pool* pool; /* NULL where the other threads have work of their own. */
};

/* Runs the tasks from `begin` to before `end`. Unless `isFirst`, this thread has just run others of the same
   job, and its scratch is as they left it. */
typedef void (*hone_tasks)(void* const* buffers, void* sharedScratch, void* threadScratch, int64_t begin,
                           int64_t end, int64_t isFirst);

/* Those that the affinity mask allows, within any CPU quota. */
int hone_rt_usable_cores(void);

/* `threads` counts the caller. NULL if memory or threads ran out. */
struct hone_pool* hone_rt_pool_create(int threads);
void hone_rt_pool_destroy(struct hone_pool* pool);

/* Says that the process may have forked since the last job. A child inherits none of the threads, so there
   the next job starts new ones. */
void hone_rt_pool_suspect_fork(struct hone_pool* pool);

/* Returns once all `count` tasks are done. */
void hone_rt_parallel(const struct hone_context* context, hone_tasks tasks, void* const* buffers,
                      int64_t count);

#ifdef __cplusplus
}
#endif

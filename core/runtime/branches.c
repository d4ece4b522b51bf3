/* SPDX-License-Identifier: MIT */
/* Runs independent parts of the host program on different threads. */
#include <stdatomic.h>

#include "runtime/session.h"

struct Job {
  const struct hone_session* session;
  const int64_t* borders;
  atomic_int failed;
};

/* Each thread has a session of its own for the purpose, with the same registers and memory, but no pool. */
static void runSome(void* const* buffers, void* sharedScratch, void* threadScratch, int64_t begin,
                    int64_t end, int64_t isFirst) {
  (void)sharedScratch;
  (void)isFirst;
  struct Job* job = buffers[0];
  void* arguments[hone_rt_model.maxArguments + 1];
  int64_t numbers[hone_rt_model.maxArguments + 1];
  struct hone_session own = *job->session;
  const int64_t half = own.context.threadScratchBytes / kHoneAlignment / 2 * kHoneAlignment;
  own.context.sharedScratch = threadScratch;
  own.context.threadScratch = (char*)threadScratch + half;
  own.context.pool = NULL;
  own.arguments = arguments;
  own.numbers = numbers;
  for (int64_t branch = begin; branch < end; ++branch) {
    if (hone_rt_execute(&own, job->borders[branch], job->borders[branch + 1]) != 0) {
      atomic_store(&job->failed, 1);
    }
  }
}

/* NOLINTNEXTLINE(readability-identifier-naming) */
int hone_rt_run_branches(struct hone_session* session, const int64_t* borders, int64_t count) {
  if (session->threads == 1 || session->context.pool == NULL || session->observer.notify != NULL) {
    return 0;
  }
  struct Job job = {session, borders, 0};
  void* const buffers[] = {&job};
  hone_rt_parallel(&session->context, runSome, buffers, count);
  return atomic_load(&job.failed) == 0;
}

/* SPDX-License-Identifier: MIT */
#include "runtime/pool.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/clock.h"
#include "runtime/process.h"
#include "runtime/quota.h"

enum {
  /* Some hundreds of microseconds: longer than the gap between kernels, short enough to leave an idle core.
     A worker sleeps once both have passed. The clock is for CPUs on which a spin takes next to no time, and
     the count for a worker that has been kept off its core. */
  kSpinsBeforeSleep = 16384,
  kNanosecondsBeforeSleep = 300000,
  /* Lets the awaited thread run when the two share a core. */
  kSpinsPerYield = 512,
  kChunksPerThread = 16,
};

/* Each thread starts on its own run of tasks, so it keeps to the same rows from kernel to kernel, and then
   takes from the others' runs, so a stalled core holds up one chunk at most. */
struct Member {
  _Alignas(64) atomic_llong next;
  int64_t end;
  struct hone_pool* pool;
  pthread_t thread;
};

struct hone_pool {
  _Alignas(64) atomic_uint phase; /* Odd while a job is open. */
  atomic_int sleepers;
  atomic_int stopping;
  int threads;
  const struct hone_context* context;
  hone_tasks tasks;
  void* const* buffers;
  int64_t chunk;
  _Alignas(64) atomic_int inside; /* Workers that may be reading the job. */
  _Alignas(64) long process;      /* The one that has the threads. */
  int suspectsFork;
  struct Member members[];
};

static void relax(unsigned spins) {
  if (spins % kSpinsPerYield == 0) {
    sched_yield();
  }
#ifdef __x86_64__
  __builtin_ia32_pause();
#else
  /* `yield` does nothing on a core with one thread, whereas this waits for the pipeline to drain. */
  __asm__ volatile("isb");
#endif
}

/* Returns whether the phase moved on before it was time to sleep. */
static int spinPast(const struct hone_pool* pool, unsigned phase) {
  int64_t start = 0;
  for (unsigned spins = 1; atomic_load(&pool->phase) == phase; ++spins) {
    relax(spins);
    /* Most waits end sooner, and never read the clock. */
    if (spins == kSpinsPerYield) {
      start = nanosecondsNow();
    } else if (spins >= kSpinsBeforeSleep && nanosecondsNow() - start >= kNanosecondsBeforeSleep) {
      return 0;
    }
  }
  return 1;
}

static void advancePhase(struct hone_pool* pool) {
  atomic_fetch_add(&pool->phase, 1);
  if (atomic_load(&pool->sleepers) != 0) {
    syscall(SYS_futex, &pool->phase, FUTEX_WAKE_PRIVATE, pool->threads, NULL, NULL, 0);
  }
}

static void work(struct hone_pool* pool, int64_t self) {
  const struct hone_context* context = pool->context;
  char* scratch = (char*)context->threadScratch + self * context->threadScratchBytes;
  int64_t isFirst = 1;
  for (int turn = 0; turn < pool->threads; ++turn) {
    struct Member* owner = &pool->members[(self + turn) % pool->threads];
    while (atomic_load_explicit(&owner->next, memory_order_relaxed) < owner->end) {
      const int64_t begin = atomic_fetch_add(&owner->next, pool->chunk);
      const int64_t end = begin + pool->chunk < owner->end ? begin + pool->chunk : owner->end;
      if (begin < end) {
        pool->tasks(pool->buffers, context->sharedScratch, scratch, begin, end, isFirst);
        isFirst = 0;
      }
    }
  }
}

static void* serve(void* argument) {
  struct Member* member = argument;
  struct hone_pool* pool = member->pool;
  for (unsigned seen = 0; atomic_load(&pool->stopping) == 0;) {
    while (!spinPast(pool, seen)) {
      atomic_fetch_add(&pool->sleepers, 1);
      syscall(SYS_futex, &pool->phase, FUTEX_WAIT_PRIVATE, seen, NULL, NULL, 0);
      atomic_fetch_sub(&pool->sleepers, 1);
    }
    /* Announce first and look second: a job seen open now cannot be replaced until this worker has left. */
    atomic_fetch_add(&pool->inside, 1);
    seen = atomic_load(&pool->phase);
    if (seen % 2 == 1 && atomic_load(&pool->stopping) == 0) {
      work(pool, member - pool->members);
    }
    atomic_fetch_sub(&pool->inside, 1);
  }
  return NULL;
}

int hone_rt_usable_cores(void) {
  cpu_set_t allowed;
  const int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  return hone_rt_cores_within_quota("", cores);
}

/* With fewer threads than were asked for, if the system gives no more. */
static void start(struct hone_pool* pool, int threads) {
  memset(pool, 0, sizeof *pool);
  pool->process = processNumber();
  for (pool->threads = 1; pool->threads < threads; ++pool->threads) {
    struct Member* member = &pool->members[pool->threads];
    member->pool = pool;
    if (pthread_create(&member->thread, NULL, serve, member) != 0) {
      return;
    }
  }
}

static int isInherited(const struct hone_pool* pool) {
  return pool->threads > 1 && pool->process != processNumber();
}

struct hone_pool* hone_rt_pool_create(int threads) {
  const size_t bytes = sizeof(struct hone_pool) + (size_t)threads * sizeof(struct Member);
  struct hone_pool* pool = aligned_alloc(_Alignof(struct hone_pool), bytes);
  if (pool == NULL) {
    return NULL;
  }
  start(pool, threads);
  if (pool->threads < threads) {
    hone_rt_pool_destroy(pool);
    return NULL;
  }
  return pool;
}

void hone_rt_pool_destroy(struct hone_pool* pool) {
  if (pool != NULL && !isInherited(pool)) {
    atomic_store(&pool->stopping, 1);
    advancePhase(pool);
    for (int i = 1; i < pool->threads; ++i) {
      pthread_join(pool->members[i].thread, NULL);
    }
  }
  free(pool);
}

/* Finding out takes a system call, which a model too small to have any job should not pay for. */
void hone_rt_pool_suspect_fork(struct hone_pool* pool) { pool->suspectsFork = 1; }

void hone_rt_parallel(const struct hone_context* context, hone_tasks tasks, void* const* buffers,
                      int64_t count) {
  struct hone_pool* pool = context->pool;
  if (pool != NULL && pool->suspectsFork) {
    if (isInherited(pool)) {
      start(pool, pool->threads);
    }
    pool->suspectsFork = 0;
  }
  if (pool == NULL || pool->threads == 1) {
    tasks(buffers, context->sharedScratch, context->threadScratch, 0, count, 1);
    return;
  }
  pool->context = context;
  pool->tasks = tasks;
  pool->buffers = buffers;
  pool->chunk = count / pool->threads / kChunksPerThread + 1;
  for (int i = 0; i < pool->threads; ++i) {
    atomic_store_explicit(&pool->members[i].next, count * i / pool->threads, memory_order_relaxed);
    pool->members[i].end = count * (i + 1) / pool->threads;
  }
  advancePhase(pool);
  work(pool, 0);
  /* Every task is now taken, so only workers that are still inside need waiting for. */
  atomic_fetch_add(&pool->phase, 1);
  for (unsigned spins = 1; atomic_load(&pool->inside) != 0; ++spins) {
    relax(spins);
  }
}

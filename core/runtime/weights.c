/* SPDX-License-Identifier: MIT */
#include "runtime/weights.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <time.h>

#include "runtime/error.h"
#include "runtime/memory.h"
#include "runtime/process.h"

enum { kNotPrepared = 0, kPrepared = -1, kNanosecondsBetweenLooks = 1000000 };

/* One of those two, or else the process in which a thread is preparing them. A lock would stay shut in a
   child that was forked meanwhile, whereas this tells the child to begin again. */
static atomic_long state = kNotPrepared;

/* An unpacker, or a tool for huge pages, moves a library into memory that could not be read back once it had
   been dropped. Linux's pagemap has a word for each page, and one bit of that says whether a file holds it.
 */
static int isBackedByFile(const volatile char* address) {
  enum { kFileBit = 61 };
  uint64_t entry = 0;
  (void)*address; /* The bit is set only while the page is mapped. */
  const int file = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
  if (file >= 0) {
    syscall(SYS_pread64, file, &entry, sizeof entry,
            (uintptr_t)address / getauxval(AT_PAGESZ) * sizeof entry);
    close(file);
  }
  return (int)(entry >> kFileBit & 1);
}

static int prepare(const struct hone_weights* weights, struct hone_pool* pool, int64_t threads) {
  const int64_t bytes = weights->sharedScratchBytes + threads * weights->threadScratchBytes;
  char* scratch = aligned_alloc(kHoneAlignment, bytes + kHoneAlignment);
  if (scratch == NULL) {
    return hone_rt_fail("cannot get %ld bytes of memory to prepare the weights", bytes);
  }
  const struct hone_context context = {.threadScratch = scratch + weights->sharedScratchBytes,
                                       .sharedScratch = scratch,
                                       .threadScratchBytes = weights->threadScratchBytes,
                                       .pool = pool};
  hone_rt_prefer_huge_pages(weights->prepared, weights->preparedBytes);
  const int dropsSources =
      weights->preparationCount > 0 && isBackedByFile(weights->stored + weights->storedBytes / 2);
  for (int64_t i = 0; i < weights->preparationCount; ++i) {
    weights->preparations[i].kernel(weights->preparations[i].buffers, &context);
    /* What it read is seldom needed again, and comes back from the file if it is. */
    hone_rt_advise(weights->stored, dropsSources ? weights->storedBytes : 0, MADV_DONTNEED);
  }
  free(scratch);
  return 0;
}

/* NOLINTNEXTLINE(readability-identifier-naming) */
int hone_rt_prepare_weights(const struct hone_weights* weights, struct hone_pool* pool, int64_t threads) {
  const long self = processNumber();
  for (long seen = atomic_load(&state); seen != kPrepared; seen = atomic_load(&state)) {
    if (seen == self) {
      syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = kNanosecondsBetweenLooks}, NULL);
    } else if (atomic_compare_exchange_strong(&state, &seen, self)) {
      const int failed = prepare(weights, pool, threads);
      atomic_store(&state, failed ? kNotPrepared : kPrepared);
      return failed;
    }
  }
  return 0;
}

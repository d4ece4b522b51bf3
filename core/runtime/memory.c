/* SPDX-License-Identifier: MIT */
#include "runtime/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/error.h"
#include "runtime/program.h"

/* Large blocks come straight from the system, since the C library keeps much of what is freed. */
enum { kLeastMappedBytes = 1 << 16, kHugePageBytes = 2 << 20 };

/* NOLINTNEXTLINE(readability-identifier-naming) */
void hone_rt_advise(char* start, int64_t bytes, int advice) {
  const int64_t page = (int64_t)getauxval(AT_PAGESZ);
  const int64_t skipped = (int64_t)(-(uintptr_t)start % page);
  if (bytes > skipped) {
    syscall(SYS_madvise, start + skipped, (bytes - skipped) / page * page, advice);
  }
}

/* NOLINTNEXTLINE(readability-identifier-naming) */
void hone_rt_prefer_huge_pages(char* start, int64_t bytes) {
  hone_rt_advise(start, bytes >= kHugePageBytes ? bytes : 0, MADV_HUGEPAGE);
}

/* Its address is NULL on failure. */
static struct hone_memory allocate(int64_t bytes) {
  bytes = hone_rt_aligned(bytes);
  if (bytes < kLeastMappedBytes) {
    return (struct hone_memory){aligned_alloc(kHoneAlignment, bytes + kHoneAlignment), bytes, 1};
  }
  void* address =
      mmap(NULL, bytes + kHoneAlignment, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (address == MAP_FAILED) {
    return (struct hone_memory){};
  }
  hone_rt_prefer_huge_pages(address, bytes);
  return (struct hone_memory){address, bytes, 1};
}

/* NOLINTBEGIN(readability-identifier-naming) */
int hone_rt_grow(struct hone_memory* memory, int64_t bytes, int64_t kept) {
  const int64_t limit = (int64_t)1 << kHoneSizeBits;
  if (bytes > limit) {
    return hone_rt_fail("these shapes need a tensor of %ld bytes, and the limit is %ld", bytes, limit);
  }
  /* Sizes that rise step by step, as in a loop or in decoding, then move only now and then. */
  const int64_t ample = memory->bytes + memory->bytes / 2;
  struct hone_memory grown = allocate(ample > bytes ? ample : bytes);
  if (grown.address == NULL) {
    grown = allocate(bytes);
  }
  if (grown.address == NULL) {
    return hone_rt_fail("cannot get %ld bytes of memory for these shapes", bytes);
  }
  if (kept > 0) {
    memcpy(grown.address, memory->address, kept);
  }
  *memory = grown;
  return 0;
}

void hone_rt_release(struct hone_memory memory) {
  if (memory.isOwn && memory.bytes < kLeastMappedBytes) {
    free(memory.address);
  } else if (memory.isOwn) {
    munmap(memory.address, memory.bytes + kHoneAlignment);
  }
}
/* NOLINTEND(readability-identifier-naming) */

/* SPDX-License-Identifier: MIT */
#include "runtime/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "runtime/error.h"
#include "runtime/program.h"

/* Large blocks come straight from the system, since the C library keeps much of what is freed. */
enum { kLeastMappedBytes = 1 << 16 };

/* Its address is NULL on failure. */
static struct hone_memory allocate(int64_t bytes) {
  bytes = hone_rt_aligned(bytes);
  if (bytes < kLeastMappedBytes) {
    return (struct hone_memory){aligned_alloc(kHoneAlignment, bytes + kHoneAlignment), bytes, 1};
  }
  void* address =
      mmap(NULL, bytes + kHoneAlignment, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return (struct hone_memory){address == MAP_FAILED ? NULL : address, bytes, 1};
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

/* SPDX-License-Identifier: MIT */
/* The tables that describe a model's work on a GPU, with eight bytes for every field. No address in them
   depends on a run, so each batch is recorded once. */
#pragma once

#include <stdint.h>

/* A session's allocations on the GPU. The first two mirror the host's, offset for offset, with the prepared
   weights after the stored ones. The third has the other tensors that are copied there, and then the scratch.
 */
enum { kHoneGpuArena, kHoneGpuWeights, kHoneGpuStaging, kHoneGpuMemories };

/* NOLINTBEGIN(readability-identifier-naming): C has no namespaces. */
struct hone_gpu_range {
  int64_t first;
  int64_t count;
};

struct hone_gpu_place {
  int64_t memory;
  int64_t offset;
};

struct hone_gpu_step {
  int64_t program;
  int64_t entry;
  int64_t blocks;
  int64_t threads;
  struct hone_gpu_range places; /* Of its arguments. */
};

/* One kernel of the graph. */
struct hone_gpu_call {
  int64_t position; /* As the observer counts calls, from 0. */
  struct hone_gpu_range steps;
  int64_t resultOffset; /* In the arena. */
  int64_t resultBytes;
};

struct hone_gpu_tables {
  const struct hone_gpu_api* api;
  const char* const* sources;
  const struct hone_gpu_place* places;
  const struct hone_gpu_step* steps;
  const struct hone_gpu_call* calls;
  const struct hone_gpu_range* batches; /* Of calls that follow each other with nothing for the CPU to do. */
  int64_t sourceCount;
  int64_t callCount;
  int64_t batchCount;
  int64_t bytes[kHoneGpuMemories];
};
/* NOLINTEND(readability-identifier-naming) */

/* SPDX-License-Identifier: MIT */
/* The tables that describe a model to the runtime. codegen/library/model_module.cpp fills them by field,
   and every field has eight bytes. */
#pragma once

#include <stdint.h>

/* The host program is a run of words: an operation, then its operands. An operand is the number of a register
   unless it is said to be a literal. An address is two registers, a base and an offset in bytes. */
enum HoneOperation {
  kHoneReturn,
  kHoneJump,       /* literal position */
  kHoneJumpUnless, /* condition, literal position */
  kHoneFail,       /* literal count, then as many pairs of a literal text and a register (or -1) to print */
  kHoneCall,       /* literals: function, call, counts of buffers and numbers; then addresses and numbers */
  kHoneRoutine,    /* the same; the numbers are each buffer's type, rank and dimensions */
  kHoneSequenceRoutine, /* the same, for one that has the store of sequences, and may fail */
  kHoneDraw,     /* resulting key, earlier draws in this run, literals: stream, has its own seed, that seed */
  kHoneReserve,  /* literal slot, bytes, bytes to keep */
  kHoneScratch,  /* shared bytes, bytes for each thread */
  kHoneCopy,     /* address to, address from, bytes */
  kHoneLoad,     /* result, address, literal size: 1 or 8 */
  kHoneStore,    /* value, address, literal size: 1 or 8 */
  kHoneUpload,   /* address, literals: the GPU's memory, offset in it, bytes */
  kHoneDownload, /* the same */
  kHoneBatch,    /* literal batch of GPU calls */
  /* condition, literal count, literal positions: where each branch starts, and where the last ends */
  kHoneSideBySide,
  kHoneSelect, /* result, condition, then, otherwise */
  /* The rest are: result, a, b. Overflow fails the run, and division by zero gives 0. */
  kHoneAdd,
  kHoneSub,
  kHoneMul,
  kHoneDiv,
  kHoneRem,
  kHoneFloorDiv,
  kHoneFloorMod,
  kHoneMin,
  kHoneMax,
  kHoneEqual,
  kHoneLess,
  kHoneLessEqual,
};

/* These registers hold addresses. One for each input follows them, and then one for each slot. */
enum { kHoneArenaRegister, kHoneStoredRegister, kHonePreparedRegister, kHoneFirstInputRegister };

/* No tensor, and no dimension, is larger than two to this power. */
enum { kHoneSizeBits = 40 };

enum { kHoneAlignment = 64 }; /* Of the memory that the runtime allocates. */

/* NOLINTBEGIN(readability-identifier-naming): C has no namespaces. */
static inline int64_t hone_rt_aligned(int64_t bytes) {
  return (bytes + kHoneAlignment - 1) / kHoneAlignment * kHoneAlignment;
}

struct hone_port {
  const char* name;
  const char* typeText;
  const int64_t* shape; /* With -1 where a dimension is open. */
  int64_t dtype;
  int64_t rank;
  int64_t elementBytes;
  int64_t extents; /* If any is open, the first of the registers that hold this run's shape; else -1. */
  int64_t base;    /* An output's register. For an input, the slot that takes a copy of an earlier output. */
};

/* Memory that grows on demand. It begins as a part of the arena, which is all that fixed shapes need. */
struct hone_slot {
  int64_t offset;
  int64_t bytes;
};

typedef void (*hone_function)(void); /* A kernel or a routine. */

struct hone_context;
typedef void (*hone_kernel)(void* const* buffers, const struct hone_context* context);

/* Computes one prepared weight from stored ones. */
struct hone_preparation {
  hone_kernel kernel;
  void* const* buffers;
};

struct hone_weights {
  char* stored;   /* Mapped from the file. */
  char* prepared; /* The library's own zeroed memory, which therefore lasts until it is unloaded. */
  const struct hone_preparation* preparations;
  int64_t storedBytes;
  int64_t preparedBytes;
  int64_t preparationCount;
  int64_t sharedScratchBytes; /* What the preparations need. */
  int64_t threadScratchBytes;
};

struct hone_model {
  const char* description;
  const char* const* features;
  const struct hone_port* ports; /* Inputs, then outputs. */
  const struct hone_slot* slots;
  const hone_function* functions;
  const char* const* texts;
  const int64_t* code;
  const int64_t* registers; /* Their first values. */
  const struct hone_weights* weights;
  const struct hone_gpu_tables* gpu; /* NULL if no kernel runs on one. */
  int64_t featureCount;
  int64_t inputCount;
  int64_t outputCount;
  int64_t slotCount;
  int64_t registerCount;
  int64_t maxArguments; /* Of one call: its buffers and numbers, and one more. */
  int64_t arenaBytes;
  int64_t sharedScratchBytes; /* What kernels of fixed shape need. */
  int64_t threadScratchBytes;
};
/* NOLINTEND(readability-identifier-naming) */

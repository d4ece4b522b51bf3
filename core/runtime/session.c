/* SPDX-License-Identifier: MIT */
/* The C interface of an exported library. Linking gives these functions their public names. */
#include "runtime/session.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/clock.h"
#include "runtime/cpu.h"
#include "runtime/gpu/api.h"
#include "runtime/thread_limit.h"
#include "runtime/weights.h"

/* NOLINTBEGIN(readability-identifier-naming): these names are shared with generated code. */
int hone_rt_abi_version(void) { return 1; }

const char* hone_rt_describe(void) { return hone_rt_model.description; }

void hone_rt_destroy(struct hone_session* session) {
  if (session != NULL) {
    hone_rt_gpu_destroy(session->gpu);
    hone_rt_pool_destroy(session->context.pool);
    for (int64_t i = 0; i <= hone_rt_model.slotCount; ++i) {
      hone_rt_release(session->memories[i]);
    }
    hone_rt_release(session->store.memory);
    free(session->arena);
    free(session);
  }
}

/* With its tables after it, in one allocation. */
static struct hone_session* newSession(const struct hone_model* model) {
  const size_t bytes = (model->slotCount + 1) * sizeof(struct hone_memory) +
                       (model->registerCount + 2 * model->maxArguments) * sizeof(int64_t) +
                       model->maxArguments * sizeof(struct hone_array);
  struct hone_session* session = calloc(1, sizeof *session + bytes);
  if (session != NULL) {
    session->memories = (struct hone_memory*)(session + 1);
    session->registers = (union hone_register*)(session->memories + model->slotCount + 1);
    session->numbers = (int64_t*)(session->registers + model->registerCount);
    session->arguments = (void**)(session->numbers + model->maxArguments);
    session->arrays = (struct hone_array*)(session->arguments + model->maxArguments);
    memcpy(session->registers, model->registers, model->registerCount * sizeof(int64_t));
  }
  return session;
}

static int64_t fixedScratchBytes(int64_t threads) {
  return hone_rt_model.sharedScratchBytes + threads * hone_rt_model.threadScratchBytes;
}

/* Puts each slot, and the scratch, in its place in the arena. Nothing points to a block when it is released.
 */
void hone_rt_trim(struct hone_session* session) {
  const struct hone_model* model = &hone_rt_model;
  if (session == NULL) {
    return;
  }
  for (int64_t i = 0; i < model->slotCount; ++i) {
    const struct hone_memory grown = session->memories[i];
    session->memories[i] =
        (struct hone_memory){session->arena + model->slots[i].offset, model->slots[i].bytes, 0};
    hone_rt_reserve(session, i, 0, 0);
    hone_rt_release(grown);
  }
  const struct hone_memory grownScratch = session->memories[model->slotCount];
  const struct hone_memory sequences = session->store.memory;
  char* scratch = session->arena + model->arenaBytes;
  session->memories[model->slotCount] = (struct hone_memory){scratch, fixedScratchBytes(session->threads), 0};
  session->context.sharedScratch = scratch;
  session->context.threadScratch = scratch + model->sharedScratchBytes;
  session->context.threadScratchBytes = model->threadScratchBytes;
  session->store = (struct hone_store){};
  hone_rt_release(grownScratch);
  hone_rt_release(sequences);
}

void hone_rt_seed(struct hone_session* session, uint64_t seed) {
  if (session != NULL) {
    session->seed = seed;
    session->runs = 0;
  }
}

/* The clock serves where the system has nothing better. */
static uint64_t freshSeed(void) {
  uint64_t seed = nanosecondsNow();
  (void)syscall(SYS_getrandom, &seed, sizeof seed, GRND_NONBLOCK);
  return seed;
}

struct hone_session* hone_rt_create(int threads) {
  const struct hone_model* model = &hone_rt_model;
  for (int64_t i = 0; i < model->featureCount; ++i) {
    if (hone_rt_cpu_has(model->features[i]) != 1) {
      hone_rt_fail("this CPU lacks %s, which the library needs; compile it with another --target",
                   model->features[i]);
      return NULL;
    }
  }
  if (threads < 0 || threads > kHoneMostThreads) {
    hone_rt_fail("threads must be from 0 to %d, not %d", kHoneMostThreads, threads);
    return NULL;
  }
  threads = threads == 0 ? hone_rt_usable_cores() : threads;
  const int64_t scratchBytes = fixedScratchBytes(threads);
  struct hone_session* session = newSession(model);
  if (session != NULL) {
    session->threads = threads;
    session->arena = aligned_alloc(kHoneAlignment, model->arenaBytes + scratchBytes + kHoneAlignment);
    session->context.pool = hone_rt_pool_create(threads);
  }
  if (session == NULL || session->arena == NULL || session->context.pool == NULL) {
    hone_rt_destroy(session);
    hone_rt_fail("cannot get %ld bytes of memory and %d threads", model->arenaBytes + scratchBytes, threads);
    return NULL;
  }
  hone_rt_prefer_huge_pages(session->arena, model->arenaBytes + scratchBytes);
  session->registers[kHoneArenaRegister].address = session->arena;
  session->registers[kHoneStoredRegister].address = model->weights->stored;
  session->registers[kHonePreparedRegister].address = model->weights->prepared;
  hone_rt_trim(session);
  hone_rt_seed(session, freshSeed());
  int failed = hone_rt_prepare_weights(model->weights, session->context.pool, threads);
  if (!failed && model->gpu != NULL) {
    session->gpu = hone_rt_gpu_create(model->gpu, model->weights);
    failed = session->gpu == NULL;
  }
  if (failed) {
    hone_rt_destroy(session);
    return NULL;
  }
  return session;
}

/* Of a shape without negative dimensions. Returns -1 if it is too large, even if only its zeros hide that. */
static int64_t byteCount(const struct hone_tensor* input, const struct hone_port* port) {
  int64_t bytes = port->elementBytes;
  int isEmpty = 0;
  for (int axis = 0; axis < input->rank; ++axis) {
    isEmpty |= input->shape[axis] == 0;
    if (input->shape[axis] != 0 &&
        (__builtin_mul_overflow(bytes, input->shape[axis], &bytes) || bytes > (int64_t)1 << kHoneSizeBits)) {
      return -1;
    }
  }
  return isEmpty ? 0 : bytes;
}

static int checkInput(const struct hone_tensor* input, const struct hone_port* port) {
  if (input->dtype != port->dtype) {
    return hone_rt_fail("input '%s' is %s, of ONNX type %ld, but was given type %d", port->name,
                        port->typeText, port->dtype, input->dtype);
  }
  if (input->rank != port->rank) {
    return hone_rt_fail("input '%s' is %s, but was given a shape of rank %d", port->name, port->typeText,
                        input->rank);
  }
  if (input->shape == NULL && port->rank != 0) {
    return hone_rt_fail("input '%s' has NULL for its data or shape", port->name);
  }
  for (int axis = 0; axis < input->rank; ++axis) {
    if (input->shape[axis] < 0 || (port->shape[axis] >= 0 && input->shape[axis] != port->shape[axis])) {
      return hone_rt_fail("input '%s' is %s, but was given a shape with %ld in dimension %d", port->name,
                          port->typeText, input->shape[axis], axis);
    }
  }
  const int64_t bytes = byteCount(input, port);
  if (bytes < 0) {
    return hone_rt_fail("input '%s' was given a shape beyond the limit of 2^%d bytes", port->name,
                        kHoneSizeBits);
  }
  if (input->data == NULL && bytes != 0) {
    return hone_rt_fail("input '%s' has NULL for its data or shape", port->name);
  }
  return 0;
}

static int contains(const char* memory, int64_t bytes, const void* address) {
  return (uintptr_t)address - (uintptr_t)memory < (uintptr_t)bytes;
}

/* Whether `address` may be in an earlier output, which this run overwrites. */
static int isInSession(const struct hone_session* session, const void* address) {
  int isInside = contains(session->arena, hone_rt_model.arenaBytes, address);
  for (int64_t i = 0; i < hone_rt_model.slotCount; ++i) {
    isInside |= contains(session->memories[i].address, session->memories[i].bytes, address);
  }
  return isInside;
}

static int bindInput(struct hone_session* session, const struct hone_tensor* input, int position) {
  const struct hone_port* port = &hone_rt_model.ports[position];
  for (int axis = 0; port->extents >= 0 && axis < input->rank; ++axis) {
    session->registers[port->extents + axis].number = input->shape[axis];
  }
  void* data = input->data;
  if (isInSession(session, data)) {
    const int64_t bytes = byteCount(input, port);
    if (hone_rt_reserve(session, port->base, bytes, 0) != 0) {
      return 1;
    }
    data = memmove(session->memories[port->base].address, data, bytes);
  }
  session->registers[kHoneFirstInputRegister + position].address = data;
  return 0;
}

/* A run that fails midway has often been given shapes that do not go together. */
static int addShapesToError(const struct hone_session* session) {
  char message[kHoneErrorBytes];
  const char* lead = "; the shapes given were";
  for (int64_t i = 0; i < hone_rt_model.inputCount; ++i) {
    const struct hone_port* port = &hone_rt_model.ports[i];
    for (int64_t axis = 0; port->extents >= 0 && axis < port->rank; ++axis) {
      const int64_t extent = session->registers[port->extents + axis].number;
      const char* end = axis + 1 == port->rank ? "]" : "";
      (void)snprintf(message, sizeof message, "%s", hone_rt_last_error());
      if (axis == 0) {
        hone_rt_fail("%s%s '%s' [%ld%s", message, lead, port->name, extent, end);
      } else {
        hone_rt_fail("%s, %ld%s", message, extent, end);
      }
      lead = ",";
    }
  }
  return 1;
}

int hone_rt_run(struct hone_session* session, const struct hone_tensor* inputs, int inputCount,
                struct hone_tensor* outputs, int outputCount) {
  const struct hone_model* model = &hone_rt_model;
  if (inputCount != model->inputCount) {
    return hone_rt_fail("the model takes %ld inputs, not %d", model->inputCount, inputCount);
  }
  if (outputCount != model->outputCount) {
    return hone_rt_fail("the model gives %ld outputs, not %d", model->outputCount, outputCount);
  }
  if (session == NULL || (inputs == NULL && inputCount != 0) || outputs == NULL) {
    return hone_rt_fail("the session, inputs and outputs must not be NULL");
  }
  if (session->gpu != NULL && hone_rt_refuse_inherited_driver() != 0) {
    return 1;
  }
  hone_rt_pool_suspect_fork(session->context.pool);
  for (int i = 0; i < inputCount; ++i) {
    if (checkInput(&inputs[i], &model->ports[i]) != 0 || bindInput(session, &inputs[i], i) != 0) {
      return 1;
    }
  }
  session->store.usedWords = 0;
  ++session->runs;
  if (session->observer.notify != NULL) {
    session->observer.notify(session->observer.state, 0, NULL, NULL);
  }
  if (hone_rt_execute(session, 0, INT64_MAX) != 0) {
    return addShapesToError(session);
  }
  const union hone_register* registers = session->registers;
  for (int i = 0; i < outputCount; ++i) {
    const struct hone_port* port = &model->ports[inputCount + i];
    outputs[i] =
        (struct hone_tensor){registers[port->base].address, (int32_t)port->dtype, (int32_t)port->rank,
                             port->extents < 0 ? port->shape : &registers[port->extents].number};
  }
  return 0;
}
/* NOLINTEND(readability-identifier-naming) */

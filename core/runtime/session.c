/* SPDX-License-Identifier: MIT */
/* The C interface of an exported library. codegen/model_module.cpp gives these functions their public names,
   and lays out the tables below, in which every field is eight bytes. */
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/cpu.h"
#include "runtime/observer.h"
#include "runtime/pool.h"

enum { kAlignment = 64, kMaxThreads = 1024, kErrorBytes = 1024 };
enum Space { kInput, kArena, kWeights };

struct Tensor {
  void* data;
  int32_t dtype;
  int32_t rank;
  const int64_t* shape;
};

struct Port {
  const char* name;
  const char* typeText;
  const int64_t* shape;
  int64_t dtype;
  int64_t rank;
  int64_t bytes;
  int64_t offset; /* In the arena: an output, or the room for a copy of an input. */
};

struct Location {
  int64_t space;
  int64_t offset; /* For an input, its position. */
};

struct Call {
  void (*kernel)(void* const* buffers, const struct hone_context* context);
  int64_t firstArgument;
};

struct Model {
  const char* description;
  const char* const* features;
  const struct Port* ports; /* Inputs, then outputs. */
  const struct Call* calls;
  const struct Location* arguments;
  char* weights;
  int64_t featureCount;
  int64_t inputCount;
  int64_t outputCount;
  int64_t callCount;
  int64_t argumentCount;
  int64_t arenaBytes;
  int64_t sharedScratchBytes;
  int64_t threadScratchBytes;
};

struct Session {
  struct hone_observer observer;
  struct hone_context context;
  char* arena;
  void** inputs;
  void* arguments[];
};

/* NOLINTBEGIN(readability-identifier-naming): these names are shared with generated code. */
extern const struct Model hone_rt_model;

/* A key rather than _Thread_local, which would make the library depend on the dynamic loader. */
static pthread_key_t errorKey;
static int hasErrorKey;

__attribute__((constructor)) static void onLoad(void) {
  hasErrorKey = pthread_key_create(&errorKey, free) == 0;
}

__attribute__((destructor)) static void onUnload(void) {
  if (hasErrorKey) {
    free(pthread_getspecific(errorKey));
    pthread_key_delete(errorKey);
    hasErrorKey = 0;
  }
}

__attribute__((format(printf, 1, 2))) static int fail(const char* format, ...) {
  char* message = hasErrorKey ? pthread_getspecific(errorKey) : NULL;
  if (hasErrorKey && message == NULL) {
    message = malloc(kErrorBytes);
    pthread_setspecific(errorKey, message);
  }
  if (message != NULL) {
    va_list values;
    va_start(values, format);
    (void)vsnprintf(message, kErrorBytes, format, values);
    va_end(values);
  }
  return 1;
}

const char* hone_rt_last_error(void) {
  const char* message = hasErrorKey ? pthread_getspecific(errorKey) : NULL;
  return message != NULL ? message : "";
}

int hone_rt_abi_version(void) { return 1; }

const char* hone_rt_describe(void) { return hone_rt_model.description; }

void hone_rt_destroy(struct Session* session) {
  if (session != NULL) {
    hone_rt_pool_destroy(session->context.pool);
    free(session->arena);
    free(session);
  }
}

struct Session* hone_rt_create(int threads) {
  const struct Model* model = &hone_rt_model;
  for (int64_t i = 0; i < model->featureCount; ++i) {
    if (hone_rt_cpu_has(model->features[i]) != 1) {
      fail("this CPU lacks %s, which the library needs; compile it with another --target",
           model->features[i]);
      return NULL;
    }
  }
  if (threads < 0 || threads > kMaxThreads) {
    fail("threads must be from 0 to %d, not %d", kMaxThreads, threads);
    return NULL;
  }
  threads = threads == 0 ? hone_rt_usable_cores() : threads;
  const int64_t bytes = model->arenaBytes + model->sharedScratchBytes + threads * model->threadScratchBytes;
  struct Session* session =
      calloc(1, sizeof *session + (model->argumentCount + model->inputCount) * sizeof(void*));
  if (session != NULL) {
    session->arena = aligned_alloc(kAlignment, bytes + kAlignment);
    session->context.pool = hone_rt_pool_create(threads);
  }
  if (session == NULL || session->arena == NULL || session->context.pool == NULL) {
    hone_rt_destroy(session);
    fail("cannot get %ld bytes of memory and %d threads", bytes, threads);
    return NULL;
  }
  session->inputs = session->arguments + model->argumentCount;
  session->context.sharedScratch = session->arena + model->arenaBytes;
  session->context.threadScratch = session->arena + model->arenaBytes + model->sharedScratchBytes;
  session->context.threadScratchBytes = model->threadScratchBytes;
  return session;
}

static int checkInput(const struct Tensor* input, const struct Port* port) {
  if (input->dtype != port->dtype) {
    return fail("input '%s' is %s, of ONNX type %ld, but was given type %d", port->name, port->typeText,
                port->dtype, input->dtype);
  }
  if (input->rank != port->rank) {
    return fail("input '%s' is %s, but was given a shape of rank %d", port->name, port->typeText,
                input->rank);
  }
  if ((input->shape == NULL && port->rank != 0) || (input->data == NULL && port->bytes != 0)) {
    return fail("input '%s' has NULL for its data or shape", port->name);
  }
  for (int axis = 0; axis < input->rank; ++axis) {
    if (input->shape[axis] != port->shape[axis]) {
      return fail("input '%s' is %s, but was given a shape with %ld in dimension %d", port->name,
                  port->typeText, input->shape[axis], axis);
    }
  }
  return 0;
}

static void runObserved(struct Session* session) {
  const struct Model* model = &hone_rt_model;
  const struct hone_observer observer = session->observer;
  observer.notify(observer.state, 0, NULL);
  for (int64_t i = 0; i < model->callCount; ++i) {
    model->calls[i].kernel(session->arguments + model->calls[i].firstArgument, &session->context);
    const int64_t end = i + 1 < model->callCount ? model->calls[i + 1].firstArgument : model->argumentCount;
    observer.notify(observer.state, i + 1, session->arguments[end - 1]);
  }
}

int hone_rt_run(struct Session* session, const struct Tensor* inputs, int inputCount, struct Tensor* outputs,
                int outputCount) {
  const struct Model* model = &hone_rt_model;
  if (inputCount != model->inputCount) {
    return fail("the model takes %ld inputs, not %d", model->inputCount, inputCount);
  }
  if (outputCount != model->outputCount) {
    return fail("the model gives %ld outputs, not %d", model->outputCount, outputCount);
  }
  if (session == NULL || (inputs == NULL && inputCount != 0) || outputs == NULL) {
    return fail("the session, inputs and outputs must not be NULL");
  }
  for (int i = 0; i < inputCount; ++i) {
    if (checkInput(&inputs[i], &model->ports[i]) != 0) {
      return 1;
    }
  }
  for (int i = 0; i < inputCount; ++i) {
    /* An earlier output lies in the arena, which this run overwrites. */
    const struct Port* port = &model->ports[i];
    const int isInArena =
        (uintptr_t)inputs[i].data - (uintptr_t)session->arena < (uintptr_t)model->arenaBytes;
    session->inputs[i] =
        isInArena ? memmove(session->arena + port->offset, inputs[i].data, port->bytes) : inputs[i].data;
  }
  for (int64_t i = 0; i < model->argumentCount; ++i) {
    const struct Location at = model->arguments[i];
    char* base = at.space == kArena ? session->arena : model->weights;
    session->arguments[i] = at.space == kInput ? session->inputs[at.offset] : base + at.offset;
  }
  if (session->observer.notify != NULL) {
    runObserved(session);
  } else {
    for (int64_t i = 0; i < model->callCount; ++i) {
      model->calls[i].kernel(session->arguments + model->calls[i].firstArgument, &session->context);
    }
  }
  for (int i = 0; i < outputCount; ++i) {
    const struct Port* port = &model->ports[inputCount + i];
    outputs[i] = (struct Tensor){session->arena + port->offset, (int32_t)port->dtype, (int32_t)port->rank,
                                 port->shape};
  }
  return 0;
}
/* NOLINTEND(readability-identifier-naming) */

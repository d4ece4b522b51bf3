/* SPDX-License-Identifier: MIT */
#include "runtime/gpu/session.h"

#include <stdlib.h>

#include "runtime/error.h"
#include "runtime/gpu/api.h"

struct hone_gpu_session {
  const struct hone_gpu_tables* tables;
  void* gpu;
  void* memories[kHoneGpuMemories];
  void** programs;
  void** recordings; /* For each batch, and then for each call that has been observed. */
};

static struct hone_gpu_address addressOf(const struct hone_gpu_session* session,
                                         struct hone_gpu_place place) {
  return (struct hone_gpu_address){session->memories[place.memory], place.offset};
}

static void* recordCalls(const struct hone_gpu_session* session, struct hone_gpu_range calls) {
  const struct hone_gpu_tables* tables = session->tables;
  const struct hone_gpu_range last = tables->calls[calls.first + calls.count - 1].steps;
  const int64_t first = tables->calls[calls.first].steps.first;
  const int64_t count = last.first + last.count - first;
  struct hone_gpu_launch* launches = calloc(count + 1, sizeof *launches);
  if (launches == NULL) {
    hone_rt_fail("out of memory");
    return NULL;
  }
  for (int64_t i = 0; i < count; ++i) {
    const struct hone_gpu_step* step = &tables->steps[first + i];
    launches[i] = (struct hone_gpu_launch){.program = session->programs[step->program],
                                           .entry = step->entry,
                                           .blocks = step->blocks,
                                           .threads = step->threads,
                                           .argumentCount = step->places.count};
    for (int64_t k = 0; k < step->places.count; ++k) {
      launches[i].arguments[k] = addressOf(session, tables->places[step->places.first + k]);
    }
  }
  void* recording = tables->api->record(session->gpu, launches, count);
  free(launches);
  return recording;
}

static int fill(struct hone_gpu_session* session, const struct hone_weights* weights) {
  const struct hone_gpu_tables* tables = session->tables;
  int holds = 1;
  for (int i = 0; i < kHoneGpuMemories && holds; ++i) {
    /* Neither driver allocates nothing. */
    session->memories[i] = tables->api->allocate(session->gpu, tables->bytes[i] + 1);
    holds = session->memories[i] != NULL;
  }
  for (int64_t i = 0; i < tables->sourceCount && holds; ++i) {
    session->programs[i] = tables->api->load(session->gpu, tables->sources[i]);
    holds = session->programs[i] != NULL;
  }
  for (int64_t i = 0; i < tables->batchCount && holds; ++i) {
    session->recordings[i] = recordCalls(session, tables->batches[i]);
    holds = session->recordings[i] != NULL;
  }
  const struct hone_gpu_place stored = {kHoneGpuWeights, 0};
  const struct hone_gpu_place prepared = {kHoneGpuWeights, weights->storedBytes};
  return !holds || hone_rt_gpu_upload(session, stored, weights->stored, weights->storedBytes) ||
         hone_rt_gpu_upload(session, prepared, weights->prepared, weights->preparedBytes);
}

struct hone_gpu_session* hone_rt_gpu_create(const struct hone_gpu_tables* tables,
                                            const struct hone_weights* weights) {
  const int64_t handles = tables->sourceCount + tables->batchCount + tables->callCount;
  struct hone_gpu_session* session = calloc(1, sizeof *session + handles * sizeof(void*));
  if (session == NULL) {
    hone_rt_fail("out of memory");
    return NULL;
  }
  struct hone_gpu_facts facts;
  session->tables = tables;
  session->programs = (void**)(session + 1);
  session->recordings = session->programs + tables->sourceCount;
  session->gpu = tables->api->open(&facts);
  if (session->gpu == NULL || fill(session, weights)) {
    hone_rt_gpu_destroy(session);
    return NULL;
  }
  return session;
}

static void giveBack(void* gpu, void (*function)(void*, void*), void* const* handles, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    if (handles[i] != NULL) {
      function(gpu, handles[i]);
    }
  }
}

void hone_rt_gpu_destroy(struct hone_gpu_session* session) {
  if (session != NULL && session->gpu != NULL && !hone_rt_driver_is_inherited()) {
    const struct hone_gpu_tables* tables = session->tables;
    tables->api->wait(session->gpu); /* A run that failed may have left work behind. */
    giveBack(session->gpu, tables->api->forget, session->recordings, tables->batchCount + tables->callCount);
    giveBack(session->gpu, tables->api->unload, session->programs, tables->sourceCount);
    giveBack(session->gpu, tables->api->release, session->memories, kHoneGpuMemories);
    tables->api->close(session->gpu);
  }
  free(session);
}

int hone_rt_gpu_upload(struct hone_gpu_session* session, struct hone_gpu_place to, const void* from,
                       int64_t bytes) {
  return bytes > 0 && session->tables->api->upload(session->gpu, addressOf(session, to), from, bytes);
}

int hone_rt_gpu_download(struct hone_gpu_session* session, void* to, struct hone_gpu_place from,
                         int64_t bytes) {
  return bytes > 0 && session->tables->api->download(session->gpu, to, addressOf(session, from), bytes);
}

static int runObserved(struct hone_gpu_session* session, int64_t number, const struct hone_observer* observer,
                       char* arena) {
  const struct hone_gpu_tables* tables = session->tables;
  const struct hone_gpu_call* call = &tables->calls[number];
  void** recording = &session->recordings[tables->batchCount + number];
  if (*recording == NULL) {
    *recording = recordCalls(session, (struct hone_gpu_range){number, 1});
  }
  char* result = arena + call->resultOffset;
  if (*recording == NULL || tables->api->replay(session->gpu, *recording) ||
      tables->api->wait(session->gpu) ||
      hone_rt_gpu_download(session, result, (struct hone_gpu_place){kHoneGpuArena, call->resultOffset},
                           observer->readsResults ? call->resultBytes : 0)) {
    return 1;
  }
  observer->notify(observer->state, call->position + 1, result, NULL);
  return 0;
}

int hone_rt_gpu_run(struct hone_gpu_session* session, int64_t batch, const struct hone_observer* observer,
                    char* arena) {
  if (observer->notify == NULL) {
    return session->tables->api->replay(session->gpu, session->recordings[batch]);
  }
  const struct hone_gpu_range calls = session->tables->batches[batch];
  for (int64_t i = 0; i < calls.count; ++i) {
    if (runObserved(session, calls.first + i, observer, arena)) {
      return 1;
    }
  }
  return 0;
}

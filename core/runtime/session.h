/* SPDX-License-Identifier: MIT */
#pragma once

#include "runtime/error.h"
#include "runtime/gpu/session.h"
#include "runtime/observer.h"
#include "runtime/pool.h"
#include "runtime/program.h"
#include "runtime/routines/sequences.h"

/* NOLINTBEGIN(readability-identifier-naming): C has no namespaces. */
struct hone_tensor {
  void* data;
  int32_t dtype;
  int32_t rank;
  const int64_t* shape;
};

union hone_register {
  int64_t number;
  char* address;
};

struct hone_session {
  struct hone_observer observer;
  struct hone_context context;
  int64_t threads;
  char* arena;
  struct hone_memory* memories; /* For each slot, and then for the scratch. */
  void** arguments;
  int64_t* numbers;
  struct hone_array* arrays; /* A routine's arguments. */
  union hone_register* registers;
  struct hone_store store;
  uint64_t seed;
  uint64_t runs;                /* Since the seed was set, with the one under way. */
  struct hone_gpu_session* gpu; /* NULL if no kernel runs on one. */
};

extern const struct hone_model hone_rt_model;

/* Gives a slot at least `bytes`, of which the first `kept` stay as they were. */
int hone_rt_reserve(struct hone_session* session, int64_t slot, int64_t bytes, int64_t kept);

/* Runs the host program, once the inputs are in their registers, from one position until it returns or comes
   to the other. A jump beyond that fails, with no message. */
int hone_rt_execute(struct hone_session* session, int64_t begin, int64_t end);

/* Shares the code between each two of `count` + 1 positions among the threads, and returns whether all of it
   ran. If not, the caller runs it all in order, and so grows the scratch or meets the error itself. */
int hone_rt_run_branches(struct hone_session* session, const int64_t* borders, int64_t count);
/* NOLINTEND(readability-identifier-naming) */

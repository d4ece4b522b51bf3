/* SPDX-License-Identifier: MIT */
#pragma once

#include "runtime/pool.h"
#include "runtime/program.h"

/* Computes the prepared weights on the pool's `threads`, unless this process has them already. It waits for
   another thread that is doing so. Returns nonzero, with the error set, if memory ran out. */
/* NOLINTNEXTLINE(readability-identifier-naming) */
int hone_rt_prepare_weights(const struct hone_weights* weights, struct hone_pool* pool, int64_t threads);

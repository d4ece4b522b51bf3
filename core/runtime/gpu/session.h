/* SPDX-License-Identifier: MIT */
/* A session's part on the GPU. What fails sets the thread's error, and returns NULL or 1. */
#pragma once

#include "runtime/gpu/tables.h"
#include "runtime/observer.h"
#include "runtime/program.h"

/* NOLINTBEGIN(readability-identifier-naming): C has no namespaces. */
struct hone_gpu_session;

struct hone_gpu_session* hone_rt_gpu_create(const struct hone_gpu_tables* tables,
                                            const struct hone_weights* weights);
void hone_rt_gpu_destroy(struct hone_gpu_session* session);

int hone_rt_gpu_upload(struct hone_gpu_session* session, struct hone_gpu_place to, const void* from,
                       int64_t bytes);
int hone_rt_gpu_download(struct hone_gpu_session* session, void* to, struct hone_gpu_place from,
                         int64_t bytes);

/* Starts the batch. While it is observed, its calls are run and waited for one by one. */
int hone_rt_gpu_run(struct hone_gpu_session* session, int64_t batch, const struct hone_observer* observer,
                    char* arena);
/* NOLINTEND(readability-identifier-naming) */

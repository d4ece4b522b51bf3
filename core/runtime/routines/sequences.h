/* SPDX-License-Identifier: MIT */
#pragma once

#include "runtime/memory.h"
#include "runtime/routines/routines.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The routines of sequences whose tensors only the run can tell. A sequence is a handle, i64 {length, place
   in the store}, so branches and loops pass it on as any small tensor. No routine changes what an earlier
   handle stands for. A position is an i64 scalar, which counts from the end if it is negative. The graph has
   checked it, and these fail only for want of memory. */
#define HONE_SEQUENCE_ROUTINES "hone_rt_sequence_" /* How their names begin. */

/* Holds the tensors of one run's sequences. */
struct hone_store {
  struct hone_memory memory;
  int64_t usedWords;
};

typedef int (*hone_sequence_routine)(const struct hone_array* arrays, struct hone_store* store);

/* sequence, position, tensor -> sequence. At the end it takes no longer for a long sequence. */
int hone_rt_sequence_insert(const struct hone_array* arrays, struct hone_store* store);

/* sequence, position -> sequence. */
int hone_rt_sequence_erase(const struct hone_array* arrays, struct hone_store* store);

/* tensor, i64 sizes, i64 {axis, keeps the axis} -> sequence. The last part ends where the tensor does. */
int hone_rt_sequence_split(const struct hone_array* arrays, struct hone_store* store);

/* sequence, position -> that tensor's i64 dimensions; and -> that tensor. */
int hone_rt_sequence_shape_at(const struct hone_array* arrays, struct hone_store* store);
int hone_rt_sequence_at(const struct hone_array* arrays, struct hone_store* store);

/* sequence, i64 {axis or -1} -> i64 {the first tensor's dimensions, with the sum of all along the axis;
   then whether all agree in the others}. The sequence is not empty. */
int hone_rt_sequence_joined_shape(const struct hone_array* arrays, struct hone_store* store);

/* sequence, i64 {axis of the result} -> its tensors, side by side along that axis. */
int hone_rt_sequence_join(const struct hone_array* arrays, struct hone_store* store);

#ifdef __cplusplus
}
#endif

/* SPDX-License-Identifier: MIT */
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What stages cannot say, since its loops depend on the data. A routine takes its inputs and then its result,
   which overlaps none of them. It allocates nothing and cannot fail: the graph checks operands beforehand.

   A "selection" is a result of unknown length: i64[1 + most], holding the count, the items, and zeros. */

struct hone_array {
  void* data;    /* Dense and row-major. */
  int32_t dtype; /* ONNX's TensorProto.DataType; never float16. */
  int32_t rank;
  const int64_t* shape;
};

typedef void (*hone_routine)(const struct hone_array* arrays);

/* values, i64 {axis, largest} -> the positions along the axis of as many best values as the result has room
   for, best first. Of equal values the earlier wins, and NaN is the largest. */
void hone_rt_top_k(const struct hone_array* arrays);

/* bools -> a selection of the flat positions that hold true. */
void hone_rt_non_zero(const struct hone_array* arrays);

/* values, i64 {axis, sorted} -> i64[1 + 4 n] for the n slices along the axis: the number of distinct slices;
   where each first occurs; which of them each slice is; how often each occurs; working space. */
void hone_rt_unique(const struct hone_array* arrays);

/* f32 boxes [batch, n, 4], f32 scores [batch, classes, n], i64 most boxes a class, f32 overlap threshold,
   f32 score threshold, i64 {boxes are centres and sizes, the score threshold counts}
   -> a selection of flat positions in the scores. */
void hone_rt_non_max_suppression(const struct hone_array* arrays);

/* images [batch, c, h, w], regions [n, 4], i64 image of each region, f64 {scale, samples a bin or 0,
   half pixel, takes the maximum} -> [n, c, bins down, bins across]. Of one float type. */
void hone_rt_roi_align(const struct hone_array* arrays);

/* images [batch, c, h, w], regions [n, 5], f64 {scale} -> [n, c, bins down, bins across]. */
void hone_rt_max_roi_pool(const struct hone_array* arrays);

/* log-probabilities [rows, classes], f64 fractions [rows, samples] -> i64[rows * samples + classes]: for each
   fraction, the class at that share of its row's probability; working space. There is at least one class. */
void hone_rt_multinomial(const struct hone_array* arrays);

/* signal [outer, samples, inner, 1 or 2 parts], i64 length, i64 results, i64 is inverse
   -> f64[outer * results * inner + kHoneFourierRoom * length, 2]: the first results of each transform;
   working space. Neither the samples nor the results are more than the length, which is positive. */
void hone_rt_fourier(const struct hone_array* arrays);
enum { kHoneFourierRoom = 11 };

#ifdef __cplusplus
}
#endif

/* SPDX-License-Identifier: MIT */
#include <math.h>
#include <string.h>

#include "runtime/routines/arrays.h"

/* The running sums of one row's weights. A score that is not finite has no weight, as in ONNX Runtime. */
static void sumWeights(const struct hone_array* scores, int64_t row, double* sums) {
  const int64_t classes = scores->shape[1];
  double largest = -HUGE_VAL;
  for (int64_t i = 0; i < classes; ++i) {
    const double score = realAt(scores, row * classes + i);
    largest = __builtin_isfinite(score) && score > largest ? score : largest;
  }
  double sum = 0;
  for (int64_t i = 0; i < classes; ++i) {
    const double score = realAt(scores, row * classes + i);
    sums[i] = sum += __builtin_isfinite(score) ? exp(score - largest) : 0;
  }
}

/* The first position whose sum is above `value`, or else the last. */
static int64_t firstAbove(const double* sums, int64_t count, double value) {
  int64_t low = 0;
  for (int64_t high = count - 1; low < high;) {
    const int64_t middle = (low + high) / 2;
    if (sums[middle] > value) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

/* NOLINTNEXTLINE(readability-identifier-naming) */
void hone_rt_multinomial(const struct hone_array* arrays) {
  const int64_t classes = arrays[0].shape[1];
  const int64_t rows = arrays[1].shape[0];
  const int64_t samples = arrays[1].shape[1];
  int64_t* chosen = arrays[2].data;
  double* sums = (double*)(chosen + rows * samples);
  for (int64_t row = 0; row < rows; ++row) {
    sumWeights(&arrays[0], row, sums);
    for (int64_t at = row * samples; at < (row + 1) * samples; ++at) {
      chosen[at] = firstAbove(sums, classes, realAt(&arrays[1], at) * sums[classes - 1]);
    }
  }
  memset(sums, 0, classes * sizeof *sums); /* Checks compare a result whole, as integers. */
}

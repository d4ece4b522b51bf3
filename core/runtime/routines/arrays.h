/* SPDX-License-Identifier: MIT */
#pragma once

#include <stdint.h>

#include "runtime/routines/routines.h"

enum {
  kFloat32 = 1,
  kInt8 = 3,
  kUInt16 = 4,
  kInt16 = 5,
  kInt32 = 6,
  kInt64 = 7,
  kFloat64 = 11,
  kUInt32 = 12,
  kUInt64 = 13,
};

/* The product of the dimensions from `first` to before `last`. */
static inline int64_t countOf(const struct hone_array* array, int64_t first, int64_t last) {
  int64_t count = 1;
  for (int64_t d = first; d < last; ++d) {
    count *= array->shape[d];
  }
  return count;
}

static inline int64_t integerAt(const struct hone_array* array, int64_t at) {
  return ((const int64_t*)array->data)[at];
}

static inline double realAt(const struct hone_array* array, int64_t at) {
  return array->dtype == kFloat32 ? ((const float*)array->data)[at] : ((const double*)array->data)[at];
}

/* Orders as the elements do, with NaN after every number and both zeros equal. */
static inline uint64_t keyAt(const struct hone_array* array, int64_t at) {
  const uint64_t sign = UINT64_C(1) << 63;
  switch (array->dtype) {
    case kFloat32:
    case kFloat64: {
      const union {
        double real;
        uint64_t bits;
      } value = {realAt(array, at) + 0.0};
      return __builtin_isnan(value.real) ? UINT64_MAX : value.bits ^ (sign | (0 - (value.bits >> 63)));
    }
    case kInt8:
      return sign + (uint64_t)((const int8_t*)array->data)[at];
    case kInt16:
      return sign + (uint64_t)((const int16_t*)array->data)[at];
    case kInt32:
      return sign + (uint64_t)((const int32_t*)array->data)[at];
    case kInt64:
      return sign + (uint64_t)integerAt(array, at);
    case kUInt16:
      return ((const uint16_t*)array->data)[at];
    case kUInt32:
      return ((const uint32_t*)array->data)[at];
    case kUInt64:
      return ((const uint64_t*)array->data)[at];
    default:
      return ((const uint8_t*)array->data)[at];
  }
}

/* Writes a selection's count, and clears the room that its items left. */
static inline void finishSelection(const struct hone_array* selection, int64_t count) {
  int64_t* slots = selection->data;
  slots[0] = count;
  for (int64_t at = 1 + count; at < selection->shape[0]; ++at) {
    slots[at] = 0;
  }
}

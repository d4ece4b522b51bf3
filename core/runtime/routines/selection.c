/* SPDX-License-Identifier: MIT */
#include "runtime/routines/arrays.h"
#include "runtime/routines/heap.h"

/* The values along an axis, at one point of the other dimensions. */
struct Line {
  struct hone_array values;
  int64_t start;
  int64_t stride;
  uint64_t flip; /* Makes the best value's key the smallest. */
};

static inline uint64_t rankOf(const struct Line* line, int64_t position) {
  return keyAt(&line->values, line->start + position * line->stride) ^ line->flip;
}

static inline bool isWorse(const void* line, int64_t a, int64_t b) {
  const uint64_t first = rankOf(line, a);
  const uint64_t second = rankOf(line, b);
  return first > second || (first == second && a > b);
}

/* The heap holds the best so far, with the worst of them on top. */
static void findBest(struct Line line, int64_t length, int64_t* best, int64_t count) {
  struct Heap heap = {best, line.stride, count, &line};
  for (int64_t position = 0; position < count; ++position) {
    best[position * line.stride] = position;
  }
  buildHeap(&heap, isWorse);
  uint64_t worst = rankOf(&line, best[0]);
  for (int64_t position = count; position < length; ++position) {
    if (rankOf(&line, position) < worst) {
      sink(&heap, isWorse, 0, position);
      worst = rankOf(&line, best[0]);
    }
  }
  sortHeap(&heap, isWorse);
}

void hone_rt_top_k(const struct hone_array* arrays) {
  const struct hone_array* values = &arrays[0];
  const int64_t axis = integerAt(&arrays[1], 0);
  const uint64_t flip = integerAt(&arrays[1], 1) != 0 ? UINT64_MAX : 0;
  const int64_t outer = countOf(values, 0, axis);
  const int64_t length = values->shape[axis];
  const int64_t inner = countOf(values, axis + 1, values->rank);
  const int64_t count = arrays[2].shape[axis];
  int64_t* best = arrays[2].data;
  if (count == 0 || count > length) {
    return;
  }
  for (int64_t i = 0; i < outer; ++i) {
    for (int64_t j = 0; j < inner; ++j) {
      const struct Line line = {*values, i * length * inner + j, inner, flip};
      findBest(line, length, best + i * count * inner + j, count);
    }
  }
}

void hone_rt_non_zero(const struct hone_array* arrays) {
  const uint8_t* flags = arrays[0].data;
  const int64_t length = countOf(&arrays[0], 0, arrays[0].rank);
  int64_t* found = (int64_t*)arrays[1].data + 1;
  int64_t count = 0;
  for (int64_t position = 0; position < length; ++position) {
    found[count] = position;
    count += flags[position] != 0;
  }
  finishSelection(&arrays[1], count);
}

struct Slices {
  const struct hone_array* values;
  int64_t outer;
  int64_t length;
  int64_t inner;
};

static int compareSlices(const struct Slices* slices, int64_t a, int64_t b) {
  for (int64_t i = 0; i < slices->outer; ++i) {
    for (int64_t j = 0; j < slices->inner; ++j) {
      const uint64_t first = keyAt(slices->values, (i * slices->length + a) * slices->inner + j);
      const uint64_t second = keyAt(slices->values, (i * slices->length + b) * slices->inner + j);
      if (first != second) {
        return first < second ? -1 : 1;
      }
    }
  }
  return 0;
}

static inline bool sortsLater(const void* slices, int64_t a, int64_t b) {
  const int order = compareSlices(slices, a, b);
  return order > 0 || (order == 0 && a > b);
}

void hone_rt_unique(const struct hone_array* arrays) {
  const struct hone_array* values = &arrays[0];
  const int64_t axis = integerAt(&arrays[1], 0);
  const bool staysSorted = integerAt(&arrays[1], 1) != 0;
  const int64_t length = values->shape[axis];
  const struct Slices slices = {values, countOf(values, 0, axis), length,
                                countOf(values, axis + 1, values->rank)};
  int64_t* result = arrays[2].data;
  int64_t* firsts = result + 1;
  int64_t* groups = firsts + length;
  int64_t* counts = groups + length;
  int64_t* order = counts + length;
  for (int64_t position = 0; position < length; ++position) {
    firsts[position] = counts[position] = 0;
    order[position] = position;
  }
  struct Heap heap = {order, 1, length, &slices};
  buildHeap(&heap, sortsLater);
  sortHeap(&heap, sortsLater);

  /* Each slice first points at the earliest of its equals, which the order that is asked for then numbers. */
  for (int64_t i = 0; i < length; ++i) {
    const bool repeats = i > 0 && compareSlices(&slices, order[i - 1], order[i]) == 0;
    groups[order[i]] = repeats ? groups[order[i - 1]] : order[i];
  }
  int64_t count = 0;
  for (int64_t i = 0; i < length; ++i) {
    const int64_t position = staysSorted ? order[i] : i;
    if (groups[position] == position) {
      firsts[count] = position;
      groups[position] = count++;
    } else {
      groups[position] = groups[groups[position]];
    }
    ++counts[groups[position]];
  }
  result[0] = count;
}

/* SPDX-License-Identifier: MIT */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A binary heap of positions. It sorts in place, in n log n at worst, so it can work inside a result. */
struct Heap {
  int64_t* items;
  int64_t stride;
  int64_t size;
  const void* context;
};

/* Whether `a` belongs nearer the top than `b`. The functions below are inlined, so that this is too. */
typedef bool (*HeapOrder)(const void* context, int64_t a, int64_t b);

#define HONE_INLINE static inline __attribute__((always_inline))

/* Puts `item` at `slot` or below it. */
HONE_INLINE void sink(const struct Heap* heap, HeapOrder isAbove, int64_t slot, int64_t item) {
  int64_t* items = heap->items;
  const int64_t stride = heap->stride;
  for (int64_t child = 2 * slot + 1; child < heap->size; child = 2 * slot + 1) {
    if (child + 1 < heap->size) {
      child += isAbove(heap->context, items[(child + 1) * stride], items[child * stride]);
    }
    if (!isAbove(heap->context, items[child * stride], item)) {
      break;
    }
    items[slot * stride] = items[child * stride];
    slot = child;
  }
  items[slot * stride] = item;
}

HONE_INLINE void buildHeap(const struct Heap* heap, HeapOrder isAbove) {
  for (int64_t slot = heap->size / 2; slot-- > 0;) {
    sink(heap, isAbove, slot, heap->items[slot * heap->stride]);
  }
}

HONE_INLINE int64_t takeTop(struct Heap* heap, HeapOrder isAbove) {
  const int64_t top = heap->items[0];
  --heap->size;
  sink(heap, isAbove, 0, heap->items[heap->size * heap->stride]);
  return top;
}

/* Leaves the items in order, with the top last. */
HONE_INLINE void sortHeap(struct Heap* heap, HeapOrder isAbove) {
  while (heap->size > 1) {
    const int64_t top = takeTop(heap, isAbove);
    heap->items[heap->size * heap->stride] = top;
  }
}

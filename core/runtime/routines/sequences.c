/* SPDX-License-Identifier: MIT */
/* The store is a run of 8-byte words, which holds tensors and tables of their places. A sequence is a stretch
   of a table. The first to append to it takes the free entry after that stretch, and any other copies it. */
#include "runtime/routines/sequences.h"

#include <string.h>

#include "runtime/routines/arrays.h"

enum { kFreeEntry = -1, kEndOfTable = -2, kWord = sizeof(int64_t) };

struct Sequence {
  int64_t length;
  int64_t table;
};

/* Its elements follow its dimensions. */
struct Item {
  int64_t bytes;
  int64_t rank;
  int64_t shape[];
};

static int64_t* wordsAt(const struct hone_store* store, int64_t place) {
  return (int64_t*)store->memory.address + place;
}

static struct Item* itemOf(const struct hone_store* store, struct Sequence sequence, int64_t position) {
  return (struct Item*)wordsAt(store, *wordsAt(store, sequence.table + position));
}

static char* elementsOf(struct Item* item) { return (char*)(item->shape + item->rank); }

static struct Sequence sequenceIn(const struct hone_array* handle) {
  return (struct Sequence){integerAt(handle, 0), integerAt(handle, 1)};
}

static int give(const struct hone_array* handle, struct Sequence sequence) {
  memcpy(handle->data, &sequence, sizeof sequence);
  return 0;
}

static int64_t positionIn(const struct hone_array* arrays) {
  const int64_t position = integerAt(&arrays[1], 0);
  return position < 0 ? position + sequenceIn(&arrays[0]).length : position;
}

static int64_t elementBytesOf(const struct hone_array* array) {
  switch (array->dtype) {
    case kFloat64:
    case kInt64:
    case kUInt64:
      return 8;
    case kFloat32:
    case kInt32:
    case kUInt32:
      return 4;
    case kInt16:
    case kUInt16:
      return 2;
    default:
      return 1;
  }
}

static void copyRows(char* to, int64_t toStride, const char* from, int64_t fromStride, int64_t rows,
                     int64_t bytes) {
  for (int64_t row = 0; bytes > 0 && row < rows; ++row) {
    memcpy(to + row * toStride, from + row * fromStride, bytes);
  }
}

/* This and the next two return a place, or -1 on failure. They may move the store. */
static int64_t addWords(struct hone_store* store, int64_t count) {
  const int64_t place = store->usedWords;
  const struct hone_memory old = store->memory;
  if ((place + count) * kWord > old.bytes) {
    if (hone_rt_grow(&store->memory, (place + count) * kWord, place * kWord) != 0) {
      return -1;
    }
    hone_rt_release(old);
  }
  store->usedWords += count;
  return place;
}

static int64_t addTable(struct hone_store* store, int64_t entries) {
  const int64_t place = addWords(store, entries + 1);
  for (int64_t i = 0; place >= 0 && i <= entries; ++i) {
    *wordsAt(store, place + i) = i < entries ? kFreeEntry : kEndOfTable;
  }
  return place;
}

static int64_t addItem(struct hone_store* store, int64_t rank, int64_t bytes) {
  const int64_t place = addWords(store, ((int64_t)sizeof(struct Item) + bytes + kWord - 1) / kWord + rank);
  if (place >= 0) {
    *(struct Item*)wordsAt(store, place) = (struct Item){bytes, rank};
  }
  return place;
}

/* The place of a new table with the first `before` and the last `after` entries, and `gap` between them. */
static int64_t copyTable(struct hone_store* store, struct Sequence old, int64_t before, int64_t gap,
                         int64_t after) {
  const int64_t table = addTable(store, before + gap + after);
  if (table >= 0) {
    memcpy(wordsAt(store, table), wordsAt(store, old.table), before * kWord);
    memcpy(wordsAt(store, table + before + gap), wordsAt(store, old.table + old.length - after),
           after * kWord);
  }
  return table;
}

/* NOLINTBEGIN(readability-identifier-naming) */
int hone_rt_sequence_insert(const struct hone_array* arrays, struct hone_store* store) {
  const struct Sequence old = sequenceIn(&arrays[0]);
  const int64_t position = positionIn(arrays);
  const struct hone_array* tensor = &arrays[2];
  const int64_t place =
      addItem(store, tensor->rank, countOf(tensor, 0, tensor->rank) * elementBytesOf(tensor));
  if (place < 0) {
    return 1;
  }
  struct Item* item = (struct Item*)wordsAt(store, place);
  memcpy(item->shape, tensor->shape, item->rank * kWord);
  copyRows(elementsOf(item), 0, tensor->data, 0, 1, item->bytes);

  int64_t table = old.table;
  if (position < old.length) {
    table = copyTable(store, old, position, 1, old.length - position);
  } else if (old.length == 0 || *wordsAt(store, table + position) != kFreeEntry) {
    table = copyTable(store, old, position, old.length + 1, 0);
  }
  if (table < 0) {
    return 1;
  }
  *wordsAt(store, table + position) = place;
  return give(&arrays[3], (struct Sequence){old.length + 1, table});
}

int hone_rt_sequence_erase(const struct hone_array* arrays, struct hone_store* store) {
  const struct Sequence old = sequenceIn(&arrays[0]);
  const int64_t position = positionIn(arrays);
  const int64_t after = old.length - 1 - position;
  const int64_t table = after == 0      ? old.table
                        : position == 0 ? old.table + 1
                                        : copyTable(store, old, position, 0, after);
  return table < 0 ? 1 : give(&arrays[2], (struct Sequence){old.length - 1, table});
}

int hone_rt_sequence_split(const struct hone_array* arrays, struct hone_store* store) {
  const struct hone_array* whole = &arrays[0];
  const int64_t axis = integerAt(&arrays[2], 0);
  const int64_t keepsAxis = integerAt(&arrays[2], 1);
  const int64_t rows = countOf(whole, 0, axis);
  const int64_t extent = whole->shape[axis];
  const int64_t step = countOf(whole, axis + 1, whole->rank) * elementBytesOf(whole);
  const struct Sequence parts = {arrays[1].shape[0], addTable(store, arrays[1].shape[0])};
  if (parts.table < 0) {
    return 1;
  }
  for (int64_t part = 0, start = 0; part < parts.length; ++part) {
    const int64_t asked = integerAt(&arrays[1], part);
    const int64_t size = asked < extent - start ? asked : extent - start;
    const int64_t place = addItem(store, whole->rank - 1 + keepsAxis, rows * size * step);
    if (place < 0) {
      return 1;
    }
    *wordsAt(store, parts.table + part) = place;
    struct Item* item = itemOf(store, parts, part);
    for (int64_t d = 0, kept = 0; d < whole->rank; ++d) {
      if (d != axis || keepsAxis) {
        item->shape[kept++] = d == axis ? size : whole->shape[d];
      }
    }
    copyRows(elementsOf(item), size * step, (const char*)whole->data + start * step, extent * step, rows,
             size * step);
    start += size;
  }
  return give(&arrays[3], parts);
}

int hone_rt_sequence_shape_at(const struct hone_array* arrays, struct hone_store* store) {
  const struct Item* item = itemOf(store, sequenceIn(&arrays[0]), positionIn(arrays));
  memcpy(arrays[2].data, item->shape, item->rank * kWord);
  return 0;
}

int hone_rt_sequence_at(const struct hone_array* arrays, struct hone_store* store) {
  struct Item* item = itemOf(store, sequenceIn(&arrays[0]), positionIn(arrays));
  copyRows(arrays[2].data, 0, elementsOf(item), 0, 1, item->bytes);
  return 0;
}

int hone_rt_sequence_joined_shape(const struct hone_array* arrays, struct hone_store* store) {
  const struct Sequence sequence = sequenceIn(&arrays[0]);
  const int64_t axis = integerAt(&arrays[1], 0);
  const struct Item* first = itemOf(store, sequence, 0);
  int64_t* shape = memcpy(arrays[2].data, first->shape, first->rank * kWord);
  shape[first->rank] = 1;
  for (int64_t position = 1; position < sequence.length; ++position) {
    const struct Item* item = itemOf(store, sequence, position);
    for (int64_t d = 0; d < item->rank; ++d) {
      shape[d] += d == axis ? item->shape[d] : 0;
      shape[item->rank] &= d == axis || item->shape[d] == shape[d];
    }
  }
  return 0;
}

int hone_rt_sequence_join(const struct hone_array* arrays, struct hone_store* store) {
  const struct Sequence sequence = sequenceIn(&arrays[0]);
  const struct hone_array* whole = &arrays[2];
  const int64_t axis = integerAt(&arrays[1], 0);
  const int64_t rows = countOf(whole, 0, axis);
  const int64_t stride = countOf(whole, axis, whole->rank) * elementBytesOf(whole);
  char* next = whole->data;
  for (int64_t position = 0; rows > 0 && position < sequence.length; ++position) {
    struct Item* item = itemOf(store, sequence, position);
    const int64_t bytes = item->bytes / rows;
    copyRows(next, stride, elementsOf(item), bytes, rows, bytes);
    next += bytes;
  }
  return 0;
}
/* NOLINTEND(readability-identifier-naming) */

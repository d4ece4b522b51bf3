/* SPDX-License-Identifier: MIT */
#include "runtime/routines/arrays.h"
#include "runtime/routines/heap.h"

struct Rules {
  int64_t most;
  float overlap;
  float score;
  bool isCentred;
  bool limitsScore;
};

struct Span {
  float low;
  float high;
};

static inline float smaller(float a, float b) { return a < b ? a : b; }
static inline float larger(float a, float b) { return a < b ? b : a; }

static inline struct Span spanOf(const float* box, int dimension, bool isCentred) {
  const float a = box[dimension];
  const float b = box[dimension + 2];
  return isCentred ? (struct Span){a - b / 2, a + b / 2} : (struct Span){smaller(a, b), larger(a, b)};
}

static inline bool overlaps(const float* first, const float* second, const struct Rules* rules) {
  float shared = 1;
  float firstArea = 1;
  float secondArea = 1;
  for (int dimension = 0; dimension < 2; ++dimension) {
    const struct Span a = spanOf(first, dimension, rules->isCentred);
    const struct Span b = spanOf(second, dimension, rules->isCentred);
    const float common = smaller(a.high, b.high) - larger(a.low, b.low);
    if (!(common > 0)) {
      return false;
    }
    shared *= common;
    firstArea *= a.high - a.low;
    secondArea *= b.high - b.low;
  }
  return shared / (firstArea + secondArea - shared) > rules->overlap;
}

static inline bool scoresHigher(const void* context, int64_t a, int64_t b) {
  const float* scores = context;
  return scores[a] > scores[b] || (scores[a] == scores[b] && a < b);
}

/* Leaves the boxes kept at the start of `room`, best first, and gives their number. Meanwhile the candidates
   are a heap at its start, and those kept grow down from its end. */
static int64_t suppress(const float* boxes, const float* scores, int64_t length, const struct Rules* rules,
                        int64_t* room) {
  struct Heap candidates = {room, 1, 0, scores};
  for (int64_t box = 0; box < length; ++box) {
    if (!rules->limitsScore || scores[box] > rules->score) {
      room[candidates.size++] = box;
    }
  }
  buildHeap(&candidates, scoresHigher);
  const int64_t end = candidates.size;
  int64_t count = 0;
  while (candidates.size > 0 && count < rules->most) {
    const int64_t box = takeTop(&candidates, scoresHigher);
    int64_t passed = 0;
    while (passed < count && !overlaps(boxes + 4 * box, boxes + 4 * room[end - 1 - passed], rules)) {
      ++passed;
    }
    if (passed == count) {
      room[end - ++count] = box;
    }
  }
  for (int64_t front = 0, back = end - 1; front < count && front < back; ++front, --back) {
    const int64_t box = room[back];
    room[back] = room[front];
    room[front] = box;
  }
  return count;
}

void hone_rt_non_max_suppression(const struct hone_array* arrays) {
  const float* boxes = arrays[0].data;
  const float* scores = arrays[1].data;
  const int64_t classes = arrays[1].shape[1];
  const int64_t length = arrays[1].shape[2];
  const struct Rules rules = {integerAt(&arrays[2], 0), (float)realAt(&arrays[3], 0),
                              (float)realAt(&arrays[4], 0), integerAt(&arrays[5], 0) != 0,
                              integerAt(&arrays[5], 1) != 0};
  int64_t* kept = (int64_t*)arrays[6].data + 1;
  int64_t count = 0;
  for (int64_t row = 0; row < arrays[1].shape[0] * classes; ++row) {
    const int64_t added =
        suppress(boxes + row / classes * length * 4, scores + row * length, length, &rules, kept + count);
    for (int64_t i = 0; i < added; ++i) {
      kept[count++] += row * length;
    }
  }
  finishSelection(&arrays[6], count);
}

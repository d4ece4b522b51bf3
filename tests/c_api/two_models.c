// Links two exported libraries, told apart by --prefix, into one C program, and checks the C interface.

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "dense.h"
#include "flip.h"

#define CHECK(condition) check(condition, #condition, __LINE__)

enum { kSide = 37, kCount = kSide * kSide, kFloat32 = 1, kInt32 = 6, kCallers = 4 };

static const int64_t kShape[] = {kSide, kSide};

static void check(int holds, const char* condition, int line) {
  if (!holds) {
    fprintf(stderr, "two_models.c:%d: expected %s\n", line, condition);
    exit(1);
  }
}

static hone_tensor matrix(float* values) { return (hone_tensor){values, kFloat32, 2, kShape}; }

static void fillRandomly(float* values, unsigned seed) {
  for (int i = 0; i < kCount; ++i) {
    values[i] = (float)rand_r(&seed) / (float)RAND_MAX - 0.5F;
  }
}

static void multiply(const float* x, const float* w, float* y) {
  for (int i = 0; i < kCount; ++i) {
    double sum = 0;
    for (int k = 0; k < kSide; ++k) {
      sum += (double)x[i / kSide * kSide + k] * w[k * kSide + i % kSide];
    }
    y[i] = (float)sum;
  }
}

static void flip(const float* x, float* y) {
  for (int i = 0; i < kCount; ++i) {
    y[i] = x[i % kSide * kSide + kSide - 1 - i / kSide] + 1;
  }
}

static int matches(hone_tensor actual, const float* expected) {
  CHECK(actual.dtype == kFloat32 && actual.rank == 2 && memcmp(actual.shape, kShape, sizeof kShape) == 0);
  double difference = 0;
  double norm = 0;
  for (int i = 0; i < kCount; ++i) {
    difference += pow(((const float*)actual.data)[i] - expected[i], 2);
    norm += pow(expected[i], 2);
  }
  return sqrt(difference / norm) < 1e-5;
}

static void testEachLibraryDescribesItself(void) {
  CHECK(dense_abi_version() == 1 && flip_abi_version() == 1);
  CHECK(strstr(dense_describe(), "\"w\"") != NULL);
  CHECK(strstr(flip_describe(), "\"w\"") == NULL);
}

// One model's output is the other's input, and the inputs start `offset` floats past a cache line.
static void runBoth(int threads, int offset, int repeats) {
  _Alignas(64) float memory[2 * kCount + 16];
  float* x = memory + offset;
  float* w = x + kCount;
  float product[kCount];
  float flipped[kCount];
  hone_session* first = dense_create(threads);
  hone_session* second = flip_create(threads);
  CHECK(first != NULL && second != NULL);
  for (int repeat = 0; repeat < repeats; ++repeat) {
    fillRandomly(x, 1000 * offset + repeat);
    fillRandomly(w, 77 + repeat);
    multiply(x, w, product);
    flip(product, flipped);
    const hone_tensor inputs[] = {matrix(x), matrix(w)};
    hone_tensor middle;
    hone_tensor last;
    CHECK(dense_run(first, inputs, 2, &middle, 1) == 0);
    CHECK(flip_run(second, &middle, 1, &last, 1) == 0);
    CHECK(matches(middle, product) && matches(last, flipped));
  }
  dense_destroy(first);
  flip_destroy(second);
}

static void testAnyNaturalAlignment(void) {
  for (int offset = 0; offset < 16; ++offset) {
    runBoth(offset % 4, offset, 1);
  }
}

static void* callRepeatedly(void* offset) {
  runBoth(2, *(int*)offset, 50);
  return NULL;
}

static void testConcurrentSessions(void) {
  pthread_t callers[kCallers];
  int offsets[kCallers];
  for (int i = 0; i < kCallers; ++i) {
    offsets[i] = i;
    CHECK(pthread_create(&callers[i], NULL, callRepeatedly, &offsets[i]) == 0);
  }
  for (int i = 0; i < kCallers; ++i) {
    pthread_join(callers[i], NULL);
  }
}

// Flipping in place would read elements that it had already overwritten.
static void testAnOutputMayBeTheNextInput(void) {
  float expected[2][kCount];
  float start[kCount];
  fillRandomly(start, 1);
  memcpy(expected[0], start, sizeof start);
  hone_session* session = flip_create(0);
  hone_tensor state = matrix(start);
  for (int step = 1; step <= 4; ++step) {
    flip(expected[(step - 1) % 2], expected[step % 2]);
    CHECK(flip_run(session, &state, 1, &state, 1) == 0);
    CHECK(matches(state, expected[step % 2]));
  }
  flip_destroy(session);
}

static void* checkThatThereIsNoError(void* unused) {
  CHECK(strlen(flip_last_error()) == 0);
  return unused;
}

static void testErrors(void) {
  static float x[kCount];
  static const int64_t kWrongShape[] = {kSide, kSide - 1};
  const hone_tensor good[] = {matrix(x), matrix(x)};
  const hone_tensor wrongType = {x, kInt32, 2, kShape};
  const hone_tensor wrongRank = {x, kFloat32, 1, kShape};
  const hone_tensor wrongShape = {x, kFloat32, 2, kWrongShape};
  const hone_tensor noData = matrix(NULL);
  hone_tensor outputs[2];
  hone_session* session = flip_create(1);
  CHECK(flip_run(session, good, 2, outputs, 1) != 0 && strstr(flip_last_error(), "input"));
  CHECK(flip_run(session, good, 1, outputs, 0) != 0 && strstr(flip_last_error(), "output"));
  CHECK(flip_run(session, &wrongType, 1, outputs, 1) != 0 && strstr(flip_last_error(), "type"));
  CHECK(flip_run(session, &wrongShape, 1, outputs, 1) != 0 && strstr(flip_last_error(), "36"));
  CHECK(flip_run(session, &wrongRank, 1, outputs, 1) != 0);
  CHECK(flip_run(session, &noData, 1, outputs, 1) != 0);
  CHECK(flip_run(NULL, good, 1, outputs, 1) != 0);

  // An error belongs to one library and one thread, and leaves the session usable.
  CHECK(strlen(dense_last_error()) == 0);
  pthread_t other;
  CHECK(pthread_create(&other, NULL, checkThatThereIsNoError, NULL) == 0);
  pthread_join(other, NULL);
  CHECK(flip_run(session, good, 1, outputs, 1) == 0);
  flip_destroy(session);
}

int main(void) {
  testEachLibraryDescribesItself();
  testAnyNaturalAlignment();
  testConcurrentSessions();
  testAnOutputMayBeTheNextInput();
  testErrors();
  puts("passed");
  return 0;
}

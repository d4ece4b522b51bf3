/* SPDX-License-Identifier: MIT */
/* Bluestein's algorithm. Since 2 j k = j^2 + k^2 - (k - j)^2, a transform of any length is a convolution with
   a chirp, and that is done by transforms whose length is a power of two. */
#include <math.h>
#include <string.h>

#include "runtime/routines/arrays.h"

struct Complex {
  double re;
  double im;
};

static struct Complex times(struct Complex a, struct Complex b) {
  return (struct Complex){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

static struct Complex conjugate(struct Complex a) { return (struct Complex){a.re, -a.im}; }

static struct Complex turn(double halfTurns) {
  return (struct Complex){cos(halfTurns * M_PI), sin(halfTurns * M_PI)};
}

/* Leaves the spectrum in the order of its positions' reversed bits, which a product does not mind. */
static void forward(struct Complex* values, int64_t size, const struct Complex* roots, int64_t step) {
  const int64_t half = size / 2;
  for (int64_t i = 0; i < half; ++i) {
    const struct Complex a = values[i];
    const struct Complex b = values[i + half];
    values[i] = (struct Complex){a.re + b.re, a.im + b.im};
    values[i + half] = times((struct Complex){a.re - b.re, a.im - b.im}, roots[i * step]);
  }
  if (half > 1) {
    forward(values, half, roots, 2 * step);
    forward(values + half, half, roots, 2 * step);
  }
}

/* Undoes that, but for a factor of `size`. */
static void backward(struct Complex* values, int64_t size, const struct Complex* roots, int64_t step) {
  const int64_t half = size / 2;
  if (half > 1) {
    backward(values, half, roots, 2 * step);
    backward(values + half, half, roots, 2 * step);
  }
  for (int64_t i = 0; i < half; ++i) {
    const struct Complex a = values[i];
    const struct Complex b = times(values[i + half], conjugate(roots[i * step]));
    values[i] = (struct Complex){a.re + b.re, a.im + b.im};
    values[i + half] = (struct Complex){a.re - b.re, a.im - b.im};
  }
}

struct Tables {
  int64_t size; /* Of the convolution. */
  struct Complex* roots;
  struct Complex* chirp;
  struct Complex* filter; /* The spectrum of the chirp's conjugate, with the transform's scale. */
  struct Complex* row;
};

static struct Tables makeTables(struct Complex* room, int64_t length, int isInverse) {
  int64_t size = 1;
  while (size < 2 * length - 1) {
    size *= 2;
  }
  const struct Tables tables = {size, room + 2 * size + length, room + 2 * size, room + size, room};
  for (int64_t i = 0; i < size / 2; ++i) {
    tables.roots[i] = turn(-2.0 * (double)i / (double)size);
  }
  memset(tables.filter, 0, size * sizeof *room);
  const double scale = 1 / ((double)size * (double)(isInverse ? length : 1));
  for (int64_t i = 0, square = 0; i < length; square = (square + 2 * i + 1) % (2 * length), ++i) {
    tables.chirp[i] = turn((double)(isInverse ? square : -square) / (double)length);
    tables.filter[i] = tables.filter[(size - i) % size] =
        times(conjugate(tables.chirp[i]), (struct Complex){scale, 0});
  }
  forward(tables.filter, size, tables.roots, 1);
  return tables;
}

/* NOLINTNEXTLINE(readability-identifier-naming) */
void hone_rt_fourier(const struct hone_array* arrays) {
  const struct hone_array* signal = &arrays[0];
  const int64_t samples = signal->shape[1];
  const int64_t inner = signal->shape[2];
  const int64_t parts = signal->shape[3];
  const int64_t length = integerAt(&arrays[1], 0);
  const int64_t results = integerAt(&arrays[2], 0);
  const int isInverse = integerAt(&arrays[3], 0) != 0;
  struct Complex* spectrum = arrays[4].data;
  struct Complex* room = spectrum + signal->shape[0] * results * inner;
  const struct Tables tables = makeTables(room, length, isInverse);
  for (int64_t line = 0; line < signal->shape[0] * inner; ++line) {
    memset(tables.row, 0, tables.size * sizeof *room);
    for (int64_t i = 0; i < samples; ++i) {
      const int64_t at = ((line / inner * samples + i) * inner + line % inner) * parts;
      tables.row[i] = times((struct Complex){realAt(signal, at), parts == 2 ? realAt(signal, at + 1) : 0},
                            tables.chirp[i]);
    }
    forward(tables.row, tables.size, tables.roots, 1);
    for (int64_t i = 0; i < tables.size; ++i) {
      tables.row[i] = times(tables.row[i], tables.filter[i]);
    }
    backward(tables.row, tables.size, tables.roots, 1);
    for (int64_t i = 0; i < results; ++i) {
      struct Complex value = times(tables.row[i], tables.chirp[i]);
      /* Such a result is real. Its imaginary trace gets the sign that ops/signal.cpp gives it. */
      value.im = parts == 1 && 2 * i % length == 0 ? -cos(M_PI / 2) * value.re : value.im;
      spectrum[(line / inner * results + i) * inner + line % inner] = value;
    }
  }
  memset(room, 0, kHoneFourierRoom * length * sizeof *room); /* Checks compare a result whole. */
}

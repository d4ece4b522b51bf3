/* SPDX-License-Identifier: MIT */
#include <stdbool.h>

#include "runtime/routines/arrays.h"

/* Far past any image, and safe to convert to an integer and to add. */
static const double kFarthest = 0x1p40;

/* NaN gives `low`. */
static inline double clamped(double value, double low, double high) {
  return value > low ? (value < high ? value : high) : low;
}

static inline int64_t floorOf(double value) {
  const double safe = clamped(value, -kFarthest, kFarthest);
  const int64_t whole = (int64_t)safe;
  return whole - ((double)whole > safe);
}

static inline int64_t ceilOf(double value) { return -floorOf(-value); }

static inline int64_t within(int64_t value, int64_t high) {
  return value < 0 ? 0 : value < high ? value : high;
}

/* Which pixels a bin covers depends on rounding, so its arithmetic keeps to the precision of the images. */
static inline double rounded(const struct hone_array* images, double value) {
  return images->dtype == kFloat32 ? (float)value : value;
}

static inline void setReal(const struct hone_array* array, int64_t at, double value) {
  if (array->dtype == kFloat32) {
    ((float*)array->data)[at] = (float)value;
  } else {
    ((double*)array->data)[at] = value;
  }
}

static inline double larger(double a, double b) { return a < b ? b : a; }

/* One dimension of one bin of RoiAlign. */
struct Samples {
  double start;
  double size;
  int64_t extent; /* Of the image. */
  int64_t count;
  int64_t first; /* Only those from here to before `last` are near enough to the image to count. */
  int64_t last;
};

static inline double placeOf(const struct hone_array* images, const struct Samples* samples, int64_t i) {
  const double offset = rounded(images, ((double)i + 0.5) * samples->size) / (double)samples->count;
  return rounded(images, samples->start + rounded(images, offset));
}

static inline bool isNear(const struct hone_array* images, const struct Samples* samples, int64_t i) {
  const double place = placeOf(images, samples, i);
  return samples->extent > 0 && place >= -1 && place <= (double)samples->extent;
}

/* `dimension` is 0 across and 1 down, as in a region's corners. */
static struct Samples samplesOf(const struct hone_array* arrays, int64_t region, int dimension, int64_t bin) {
  const struct hone_array* images = &arrays[0];
  const double scale = realAt(&arrays[3], 0);
  const int64_t given = (int64_t)realAt(&arrays[3], 1);
  const double shift = realAt(&arrays[3], 2) != 0 ? 0.5 : 0;
  double corners[2];
  for (int side = 0; side < 2; ++side) {
    const double corner = realAt(&arrays[1], 4 * region + 2 * side + dimension);
    corners[side] = rounded(images, rounded(images, corner * scale) - shift);
  }
  const double length = rounded(images, corners[1] - corners[0]);
  struct Samples samples = {.extent = images->shape[3 - dimension]};
  samples.size =
      rounded(images, (shift == 0 ? larger(length, 1) : length) / (double)arrays[4].shape[3 - dimension]);
  samples.start = rounded(images, corners[0] + rounded(images, (double)bin * samples.size));
  samples.last = samples.count = given > 0 ? given : ceilOf(larger(samples.size, 0));
  if (given == 0) {
    /* Such samples are at most a pixel apart, so a huge region costs no more than the image. */
    const double step = samples.size / (double)samples.count;
    samples.first = within(floorOf((-2 - samples.start) / step) - 1, samples.count);
    samples.last = within(samples.first + 2 * samples.extent + 12, samples.count);
  }
  while (samples.first < samples.last && !isNear(images, &samples, samples.first)) {
    ++samples.first;
  }
  while (samples.first < samples.last && !isNear(images, &samples, samples.last - 1)) {
    --samples.last;
  }
  return samples;
}

/* The two pixels around a sample, and the second's share. */
struct Neighbours {
  int64_t low;
  int64_t high;
  double share;
};

static inline struct Neighbours neighboursOf(const struct hone_array* images, const struct Samples* samples,
                                             int64_t i) {
  const double place = clamped(placeOf(images, samples, i), 0, (double)(samples->extent - 1));
  const int64_t low = (int64_t)place;
  return (struct Neighbours){low, within(low + 1, samples->extent - 1), place - (double)low};
}

enum { kChannelBlock = 64 };

/* One bin in some channels, which share the work of placing its samples. `start` is the first's first pixel.
 */
static void alignBin(const struct hone_array* images, int64_t start, int64_t channels,
                     const struct Samples* down, const struct Samples* across, bool takesMaximum,
                     double* totals) {
  const int64_t width = across->extent;
  const double count = (double)down->count * (double)across->count;
  const double near = (double)(down->last - down->first) * (double)(across->last - across->first);
  for (int64_t c = 0; c < channels; ++c) {
    totals[c] = takesMaximum && near == count && count > 0 ? -__builtin_inf() : 0;
  }
  for (int64_t i = down->first; i < down->last; ++i) {
    const struct Neighbours y = neighboursOf(images, down, i);
    for (int64_t j = across->first; j < across->last; ++j) {
      const struct Neighbours x = neighboursOf(images, across, j);
      for (int64_t c = 0; c < channels; ++c) {
        const int64_t upper = start + (c * down->extent + y.low) * width;
        const int64_t lower = start + (c * down->extent + y.high) * width;
        const double a = (1 - y.share) * (1 - x.share) * realAt(images, upper + x.low);
        const double b = (1 - y.share) * x.share * realAt(images, upper + x.high);
        const double d = y.share * (1 - x.share) * realAt(images, lower + x.low);
        const double e = y.share * x.share * realAt(images, lower + x.high);
        totals[c] = takesMaximum ? larger(totals[c], larger(larger(a, b), larger(d, e)))
                                 : totals[c] + (a + b + d + e);
      }
    }
  }
  for (int64_t c = 0; !takesMaximum && c < channels; ++c) {
    totals[c] /= larger(count, 1);
  }
}

void hone_rt_roi_align(const struct hone_array* arrays) {
  const struct hone_array* images = &arrays[0];
  const struct hone_array* result = &arrays[4];
  const int64_t channels = images->shape[1];
  const int64_t bins = countOf(result, 2, 4);
  const bool takesMaximum = realAt(&arrays[3], 3) != 0;
  for (int64_t region = 0; images->shape[0] > 0 && region < result->shape[0]; ++region) {
    const int64_t image = within(integerAt(&arrays[2], region), images->shape[0] - 1);
    for (int64_t first = 0; first < channels; first += kChannelBlock) {
      const int64_t count = within(channels - first, kChannelBlock);
      for (int64_t bin = 0; bin < bins; ++bin) {
        const struct Samples down = samplesOf(arrays, region, 1, bin / result->shape[3]);
        const struct Samples across = samplesOf(arrays, region, 0, bin % result->shape[3]);
        double totals[kChannelBlock];
        alignBin(images, (image * channels + first) * countOf(images, 2, 4), count, &down, &across,
                 takesMaximum, totals);
        for (int64_t c = 0; c < count; ++c) {
          setReal(result, (region * channels + first + c) * bins + bin, totals[c]);
        }
      }
    }
  }
}

struct Pixels {
  int64_t begin;
  int64_t end;
};

/* One dimension of one bin of MaxRoiPool, whose corners round to whole pixels, halves away from zero. */
static struct Pixels pixelsOf(const struct hone_array* arrays, int64_t region, int dimension, int64_t bin) {
  const struct hone_array* images = &arrays[0];
  int64_t corners[2];
  for (int side = 0; side < 2; ++side) {
    const double corner =
        rounded(images, realAt(&arrays[1], 5 * region + 1 + 2 * side + dimension) * realAt(&arrays[2], 0));
    corners[side] = corner < 0 ? ceilOf(corner - 0.5) : floorOf(corner + 0.5);
  }
  const double length = larger((double)(corners[1] - corners[0] + 1), 1);
  const double size = rounded(images, length / (double)arrays[3].shape[3 - dimension]);
  const int64_t extent = images->shape[3 - dimension];
  return (struct Pixels){within(corners[0] + floorOf(rounded(images, (double)bin * size)), extent),
                         within(corners[0] + ceilOf(rounded(images, (double)(bin + 1) * size)), extent)};
}

void hone_rt_max_roi_pool(const struct hone_array* arrays) {
  const struct hone_array* images = &arrays[0];
  const struct hone_array* result = &arrays[3];
  const int64_t channels = images->shape[1];
  const int64_t bins = countOf(result, 2, 4);
  for (int64_t region = 0; images->shape[0] > 0 && region < result->shape[0]; ++region) {
    const int64_t image = within(floorOf(realAt(&arrays[1], 5 * region)), images->shape[0] - 1);
    for (int64_t bin = 0; bin < bins; ++bin) {
      const struct Pixels down = pixelsOf(arrays, region, 1, bin / result->shape[3]);
      const struct Pixels across = pixelsOf(arrays, region, 0, bin % result->shape[3]);
      for (int64_t c = 0; c < channels; ++c) {
        double largest = down.begin < down.end && across.begin < across.end ? -__builtin_inf() : 0;
        for (int64_t y = down.begin; y < down.end; ++y) {
          const int64_t row = ((image * channels + c) * images->shape[2] + y) * images->shape[3];
          for (int64_t x = across.begin; x < across.end; ++x) {
            largest = larger(largest, realAt(images, row + x));
          }
        }
        setReal(result, (region * channels + c) * bins + bin, largest);
      }
    }
  }
}

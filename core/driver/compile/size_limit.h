#pragma once

#include <cstdint>
#include <vector>

#include "driver/model/model.h"
#include "lower/lower.h"
#include "sketch/sketch.h"

// A limit on a library's file and on its prepared weights, shared out among its kernels. Algorithms differ in
// the size of their weights by up to seven times, and it is those that the limit chooses among.
namespace hone {

// All the forms of its weights that one use of the kernel reads, whether they are stored or prepared.
int64_t bytesOfWeightForms(const Kernel& kernel, const LoweredKernel& lowered);

struct SizeShare {
  std::vector<Sketch> sketches;  // Those that fit, the most promising first.
  int64_t weightBytes = 0;       // The most that one use may store.
};

// One for each task. Where the fastest algorithms do not all fit, those that save the least time for their
// bytes give way. Throws UserError, with the size that is needed, if the smallest do not fit either.
std::vector<SizeShare> shareOutSize(const Model& model, const Target& target, int64_t maxLibraryBytes);

}  // namespace hone

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernel/kernel.h"

namespace hone {

// A convolution's filter along one side of its input. The stride or the dilation is 1.
struct FilterSide {
  int64_t taps = 1;
  int64_t stride = 1;
  int64_t dilation = 1;

  bool overlaps() const { return taps > stride; }  // Only then do neighbouring results share any work.
};

// A dense convolution, channels last. Only the output reads its result, element by element, or else only a
// 2x2 pool with stride 2 does, which the output reads so.
struct WinogradCandidate {
  static constexpr int kPoolSize = 2;

  std::string stage;
  std::string data;
  std::string weights;
  std::vector<FilterSide> sides;  // One to three.
  std::string pool;               // Empty if there is none.
};

std::optional<WinogradCandidate> matchWinograd(const Kernel& kernel, const Stage& stage);

// The stages that replace the convolution, in order. With t a tile and (a, b) a point of its transform:
struct WinogradStages {
  std::string weights;  // [a, b, c, k]
  std::string rows;     // [t, a, j, c]: the input, transformed along its height
  std::string tiles;    // [t, a, b, c]: and along its width
  std::string product;  // [t, a, b, k], summed over c; it keeps the convolution's name
  std::string columns;  // [t, i, b, k]: transformed back along the height
};

WinogradStages winogradStageNames(const Kernel& kernel, const WinogradCandidate& convolution);

// A convolution that is computed in tiles of 2, 4 or 6 results a side.
struct WinogradUse {
  Kernel direct;  // As it was before.
  WinogradCandidate convolution;
  int tileSize = 0;
};

// Its output runs over [t, i, j, k].
Kernel rewriteAsWinograd(const WinogradUse& use);

}  // namespace hone

// Operators on images, channels first, that read between pixels or invert a sliding window.

#include "ops/indexing.h"

namespace hone {
namespace {

// Past any image, and safe to add to as an integer.
constexpr int64_t kFarthest = int64_t{1} << 40;

// The pixels around each sample along one dimension, and their weights: tables over the tap and then the
// samples, which all channels share.
struct Taps {
  Axis axis;
  Operand pixels;
  Operand weights;
};

// Where a pixel that may lie outside the image is read.
Expr paddedPixel(const Expr& pixel, const Expr& extent, const std::string& padding, bool alignsCorners) {
  if (padding != "reflection") {
    return pixel;
  }
  // The mirror is the edge pixel's centre, or its outer side.
  const Expr period = alignsCorners ? 2 * extent - 2 : 2 * extent;
  const Expr phase = floorMod(pixel, max(period, 1));
  return min(phase, period - phase - (alignsCorners ? 0 : 1));
}

struct Sampler {
  StageBuilder& stages;
  std::string mode = "linear";
  std::string padding = "zeros";
  bool alignsCorners = false;
  std::vector<Taps> dimensions;

  void addDimension(const std::vector<Axis>& samples, const Expr& position, const Expr& extent) {
    const int64_t count = mode == "nearest" ? 1 : mode == "linear" ? 2 : 4;
    const Axis tap{"t" + std::to_string(dimensions.size()), count};
    const Expr place =
        stages.add("place", samples, min(max(position, -kFarthest), kFarthest))(indicesOf(samples));
    const Expr base = unary(count == 1 ? Op::Round : Op::Floor, place);
    const Expr offset = tap.index() - (count == 4 ? 1 : 0);
    const Expr pixel = cast(DType::Int64, base) + offset;
    const Expr distance = cast(place->type, offset) - (place - base);
    Expr weight = count == 1   ? constant(place->type, 1.0)
                  : count == 2 ? linearWeight(distance)
                               : cubicWeight(distance, -0.75);
    if (padding == "zeros") {
      weight = select(both(lessEqual(0, pixel), less(pixel, extent)), weight, 0);
    }
    const std::vector<Axis> axes = joined({tap}, samples);
    dimensions.push_back({tap, stages.add("pixels", axes, paddedPixel(pixel, extent, padding, alignsCorners)),
                          stages.add("weights", axes, weight)});
  }

  // `axes` start with the batch and the channel; `sample` says which sample each of their points takes.
  Operand addSum(const Operand& image, const std::vector<Axis>& axes, const std::vector<Expr>& sample) const {
    std::vector<Axis> taps;
    std::vector<Expr> indices = part(indicesOf(axes), 0, 2);
    Expr weight;
    for (const Taps& dimension : dimensions) {
      taps.push_back(dimension.axis);
      const std::vector<Expr> entry = joined({dimension.axis.index()}, sample);
      indices.push_back(clampInto(dimension.pixels(entry), image.type.shape[indices.size()]));
      weight = weight ? weight * dimension.weights(entry) : dimension.weights(entry);
    }
    // A NaN at the border must not reach the samples outside it.
    return stages.addReduction("sample", axes, Reducer::Sum, taps,
                               select(equal(weight, 0), 0, image(indices) * cast(image.dtype(), weight)));
  }
};

// The grid's last dimension holds coordinates from -1 to 1, the innermost dimension's first.
Operand defineGridSample(const Call& call) {
  const Operand& image = call.inputs[0];
  const Operand& grid = call.inputs[1];
  const size_t rank = image.rank();
  const std::vector<Axis> axes =
      plainAxes(joined(part(image.type.shape, 0, 2), part(grid.type.shape, 1, rank - 1)));
  const std::vector<Axis> samples = joined({axes[0]}, part(axes, 2));
  Sampler sampler{call.stages, call.text("mode"), call.text("padding"), call.integer("align_corners") != 0};
  for (size_t d = 2; d < rank; ++d) {
    const Expr extent = cast(grid.dtype(), image.type.shape[d]);
    const Expr given = grid(joined(indicesOf(samples), {rank - 1 - d})) + 1;
    sampler.addDimension(samples, sampler.alignsCorners ? given / 2 * (extent - 1) : (given * extent - 1) / 2,
                         image.type.shape[d]);
  }
  return sampler.addSum(image, axes, indicesOf(samples));
}

// Where a window's tap lies in the image, along spatial dimension `d`.
Expr tapPosition(const Call& call, size_t d, const Expr& window, const Expr& tap) {
  return window * call.integers("strides")[d] + tap * call.integers("dilations")[d] -
         call.dimensions("before")[d];
}

// An image, offsets and perhaps a mask -> [batch, channel, tap, windows...]: what DeformConv's weights meet.
Operand defineDeformColumns(const Call& call) {
  requireDomain(call.inputs, Domain::Float);
  const Operand& image = call.inputs[0];
  const Shape window = call.dimensions("kernel_shape");
  const int64_t tapCount = TensorType{.shape = window}.elementCount();
  const int64_t groups = call.integer("offset_group");
  const std::vector<Axis> axes =
      plainAxes(joined(joined(part(image.type.shape, 0, 2), {tapCount}), call.dimensions("windows")));
  const std::vector<Expr> own = indicesOf(axes);
  const auto entryOf = [&](const Operand& input, const Expr& channel) {
    return input(joined({own[0], channel}, part(own, 3)));
  };

  std::vector<Axis> samples = axes;
  samples[1].extent = groups;
  const std::vector<Expr> tap = unravel(own[2], window);
  Sampler sampler{call.stages};
  for (size_t d = 0; d < window.size(); ++d) {
    const Expr offset = entryOf(call.inputs[1], (own[1] * tapCount + own[2]) * window.size() + d);
    sampler.addDimension(samples, cast(image.dtype(), tapPosition(call, d, own[3 + d], tap[d])) + offset,
                         image.type.shape[2 + d]);
  }
  std::vector<Expr> sample = own;
  sample[1] = floorDiv(own[1], floorDiv(image.type.shape[1], groups));
  const Operand columns = sampler.addSum(image, axes, sample);
  return call.inputs.size() < 3
             ? columns
             : call.stages.add("masked", axes,
                               columns(own) * entryOf(call.inputs[2], sample[1] * tapCount + own[2]));
}

// Each pixel sums the taps that fell on it.
Operand defineCol2Im(const Call& call) {
  requireDomain(call.inputs, Domain::Number);
  const Shape block = call.dimensions("kernel_shape");
  const Shape windows = call.dimensions("windows");
  const std::vector<Axis> axes = plainAxes(call.dimensions("shape"));
  const std::vector<Axis> taps = numberedAxes("r", block);
  Expr isHit = boolean(true);
  std::vector<Expr> window;
  for (size_t d = 0; d < block.size(); ++d) {
    const int64_t stride = call.integers("strides")[d];
    const Expr start = axes[2 + d].index() - tapPosition(call, d, 0, taps[d].index());
    window.push_back(floorDiv(start, stride));
    isHit = both(both(isHit, equal(floorMod(start, stride), 0)),
                 both(lessEqual(0, start), less(start, windows[d] * stride)));
  }
  const Expr row = flatIndex(joined({axes[1].index()}, indicesOf(taps)), joined({axes[1].extent}, block));
  return call.stages.addReduction(
      "image", axes, Reducer::Sum, taps,
      select(isHit, call.inputs[0]({axes[0].index(), row, flatIndex(window, windows)}), 0));
}

// An image and its MaxPool -> where in the whole tensor each window first holds its maximum.
Operand defineMaxPoolIndices(const Call& call) {
  const Operand& image = call.inputs[0];
  const Shape& shape = image.type.shape;
  const std::vector<Axis> axes = plainAxes(call.inputs[1].type.shape);
  const std::vector<Axis> taps = numberedAxes("r", call.dimensions("kernel_shape"));
  const std::vector<Expr> own = indicesOf(axes);
  std::vector<Expr> pixel = part(own, 0, 2);
  Expr isInside = boolean(true);
  for (size_t d = 0; d < taps.size(); ++d) {
    pixel.push_back(tapPosition(call, d, own[2 + d], taps[d].index()));
    isInside = both(isInside, both(lessEqual(0, pixel.back()), less(pixel.back(), shape[2 + d])));
  }
  const Expr value = image(pixel);
  const Expr none = identityOf(Reducer::Min, DType::Int64);
  const Expr isLargest = either(equal(value, call.inputs[1](own)), unary(Op::Not, equal(value, value)));
  const Expr first =
      call.stages.addReduction("first", axes, Reducer::Min, taps,
                               select(isInside, select(isLargest, flatIndex(pixel, shape), none), none))(own);
  Expr index = first;
  if (call.integer("column_major") != 0) {
    std::vector<Expr> indices = unravel(first, shape);
    Shape reversed = shape;
    std::reverse(indices.begin() + 2, indices.end());
    std::reverse(reversed.begin() + 2, reversed.end());
    index = flatIndex(indices, reversed);
  }
  return call.stages.add("indices", axes, select(equal(first, none), -1, index));
}

}  // namespace

Expr linearWeight(const Expr& distance) { return max(1 - unary(Op::Abs, distance), 0); }

// Keys' cubic convolution, factored so that it is exactly zero at other pixels' centres.
Expr cubicWeight(const Expr& distance, double sharpness) {
  const Expr x = unary(Op::Abs, distance);
  const Expr a = constant(x->type, sharpness);
  const Expr beyond = min(x - 2, 0);
  return (x - 1) * select(less(x, 1), ((a + 2) * x - 1) * x - 1, a * beyond * beyond);
}

std::vector<Operator> samplingOperators() {
  return {
      {"GridSample", Fusion::Barrier, 2, 2, defineGridSample},
      {"DeformColumns", Fusion::Barrier, 2, 3, defineDeformColumns},
      {"Col2Im", Fusion::Barrier, 1, 1, defineCol2Im},
      {"MaxPoolIndices", Fusion::Barrier, 2, 2, defineMaxPoolIndices},
  };
}

}  // namespace hone

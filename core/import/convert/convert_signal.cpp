#include "expr/symbol.h"
#include "import/convert/emit_arithmetic.h"

namespace hone::onnx_import {
namespace {

// Past this length the whole matrix is too large to keep.
constexpr int64_t kLongestMatrixTransform = 1024;
constexpr int64_t kLargestBasis = 4 * kLongestMatrixTransform * kLongestMatrixTransform;

Expr sizeInput(NodeImport& in, size_t position, std::string_view role) {
  const Shape values = in.sizes(position, role);
  require(values.size() == 1, "its {} must be one value, not {}", role, values.size());
  return values[0];
}

int64_t constantInput(NodeImport& in, size_t position, std::string_view role) {
  const Integers values = in.integers(position, role);
  require(values.size() == 1, "its {} must be one value, not {}", role, values.size());
  return values[0];
}

void requireSignal(const TensorType& type) {
  require(isFloat(type.dtype) && type.rank() >= 2 && (type.shape.back() == 1 || type.shape.back() == 2),
          "its signal {} must be floats whose last dimension is 1 (real) or 2 (complex)", toText(type));
}

NodeId emitTransform(NodeImport& in, NodeId signal, int64_t axis, const Expr& length, bool isInverse,
                     bool isOneSided) {
  in.requireThat(less(0, length), "its length must be positive");
  const TensorType type = in.typeOf(signal);
  const Expr half = floorDiv(length, 2) + 1;
  const bool isMirrored = isInverse && isOneSided;
  const Expr samples = canonical(min(type.shape[axis], isMirrored ? half : length));
  const Expr results = canonical(isOneSided && !isInverse ? half : length);
  const bool isTabled = !length.asInteger() || *length.asInteger() > kLongestMatrixTransform;
  const auto one = [](const Expr& size) { return dimensionsAttribute({size}); };

  const Shape shape{isTabled ? length : samples, type.shape.back(), isMirrored ? 1 : 2,
                    isTabled ? Expr(2) : results};
  NodeId basis = in.emit("FourierBasis", {},
                         {{"shape", dimensionsAttribute(shape)},
                          {"length", one(length)},
                          {"inverse", isInverse ? 1 : 0},
                          {"dtype", std::string(nameOf(type.dtype))}});
  // Constant folding would leave a result so much larger than its operands to every run.
  if (!hasSymbols(shape) && length.asInteger() && typicalCount(shape) <= kLargestBasis) {
    basis = emitCast(in, in.emitConstant(in.graph().valueOf(basis)), type.dtype);
  }
  return in.emit("DFT", {signal, basis},
                 {{"axis", axis},
                  {"length", one(length)},
                  {"samples", one(samples)},
                  {"results", one(results)},
                  {"mirrored", isMirrored ? 1 : 0},
                  {"tabled", isTabled ? 1 : 0}});
}

Results convertDft(NodeImport& in) {
  const TensorType type = in.type();
  requireSignal(type);
  const int64_t givenAxis = in.opset() < 20  ? in.integer("axis", 1)
                            : in.hasInput(2) ? constantInput(in, 2, "axis")
                                             : -2;
  const int64_t axis = normalizeAxis(givenAxis, type.rank());
  require(axis < type.rank() - 1, "its axis cannot be the last, which holds the real and imaginary parts");
  const bool isInverse = in.integer("inverse", 0) != 0;
  const bool isOneSided = in.integer("onesided", 0) != 0;
  const Expr whole = isInverse && isOneSided ? (type.shape[axis] - 1) * 2 : type.shape[axis];
  const Expr length = in.hasInput(1) ? sizeInput(in, 1, "dft_length") : canonical(whole);
  return {emitTransform(in, in.input(0), axis, length, isInverse, isOneSided)};
}

Results convertStft(NodeImport& in) {
  // PyTorch leaves out the last axis of a real signal.
  const NodeId signal = emitWithTrailingOnes(in, in.input(0), in.type().rank() == 2 ? 1 : 0);
  const TensorType type = in.typeOf(signal);
  requireSignal(type);
  require(type.rank() == 3, "its signal {} must be a batch, samples and parts", toText(type));
  require(!in.hasInput(2) || in.type(2).rank() == 1, "its window must be a vector");
  const int64_t step = constantInput(in, 1, "frame_step");
  requireRange({step}, 1, "frame_step");
  // The window's size is the better source, since it is often fixed where frame_length is an input.
  const Expr given = in.hasInput(3) ? sizeInput(in, 3, "frame_length") : Expr();
  const Expr length = in.hasInput(2) ? in.type(2).shape[0] : given ? given : type.shape[1];
  if (given) {
    in.requireThat(equal(given, length), "its frame_length is not the size of its window");
  }
  NodeId frames = in.emit("Frames", {signal}, {{"length", dimensionsAttribute({length})}, {"step", step}});
  if (in.hasInput(2)) {
    frames = in.emit("Mul", {frames, emitWithTrailingOnes(in, in.input(2), 1)}, {});
  }
  return {emitTransform(in, frames, 2, length, false, in.integer("onesided", 1) != 0)};
}

Results convertMelWeightMatrix(NodeImport& in) {
  const DType type = supportedType(in.integer("output_datatype", onnxCodeOf(DType::Float32)));
  const Attributes attributes{{"bands", dimensionsAttribute({sizeInput(in, 0, "num_mel_bins")})},
                              {"length", dimensionsAttribute({sizeInput(in, 1, "dft_length")})},
                              {"dtype", std::string(nameOf(type))}};
  const auto scalar = [&](size_t position) { return in.emitReshape(in.input(position), {}); };
  return {in.emit(in.op(), {scalar(2), scalar(3), scalar(4)}, attributes)};
}

}  // namespace

std::vector<Converter> signalConverters() {
  return {{"DFT", 3, convertDft}, {"STFT", 4, convertStft}, {"MelWeightMatrix", 5, convertMelWeightMatrix}};
}

}  // namespace hone::onnx_import

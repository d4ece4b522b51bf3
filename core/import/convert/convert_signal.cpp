#include "expr/symbol.h"
#include "import/convert/convert_indexing.h"
#include "import/convert/emit_arithmetic.h"
#include "runtime/routines/routines.h"
#include "support/arithmetic.h"

namespace hone::onnx_import {
namespace {

// Up to this length one product is faster than several shorter ones with the shuffling between them.
constexpr int64_t kLongestFastProduct = 512;
constexpr int64_t kLargestRadix = 64;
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

Attribute oneSize(const Expr& size) { return dimensionsAttribute({size}); }

// `divides` says whether its values are divided by the length.
NodeId emitBasis(NodeImport& in, const Shape& shape, const Expr& length, DType type, bool isInverse,
                 bool divides) {
  const NodeId basis = in.emit("FourierBasis", {},
                               {{"shape", dimensionsAttribute(shape)},
                                {"length", oneSize(length)},
                                {"inverse", isInverse ? 1 : 0},
                                {"divides", divides ? 1 : 0},
                                {"dtype", std::string(nameOf(type))}});
  // Constant folding would leave a result so much larger than its operands to every run.
  const bool isKept = !hasSymbols(shape) && typicalCount(shape) <= kLargestBasis;
  return isKept ? emitCast(in, in.emitConstant(in.graph().valueOf(basis)), type) : basis;
}

// What is asked of a transform.
struct Transform {
  Expr length;
  Expr results;
  bool isInverse = false;
  bool isMirrored = false;  // The samples are half of a real signal's spectrum, and the results are real.
};

// For a length that is open, or a large prime.
NodeId emitByRoutine(NodeImport& in, NodeId signal, int64_t axis, const Transform& wanted) {
  const TensorType type = in.typeOf(signal);
  const Expr outer = countOf({type.shape.begin(), type.shape.begin() + axis});
  const Expr inner = countOf({type.shape.begin() + axis + 1, type.shape.end() - 1});
  const Expr count = countOf(Shape{outer, wanted.results, inner});
  const NodeId withRoom = emitRoutine(
      in, "hone_rt_fourier",
      {in.emitReshape(signal, {outer, type.shape[axis], inner, type.shape.back()}),
       in.emitScalar(wanted.length), in.emitScalar(wanted.results), in.emitScalar(wanted.isInverse ? 1 : 0)},
      {DType::Float64, {canonical(count + wanted.length * int64_t{kHoneFourierRoom}), 2}});
  Shape shape = type.shape;
  shape[axis] = wanted.results;
  shape.back() = wanted.isMirrored ? 1 : 2;
  const NodeId spectrum = in.emitSlice(in.emitSlice(withRoom, 0, 0, count), 1, 0, shape.back());
  return in.emitReshape(emitCast(in, spectrum, type.dtype), shape);
}

NodeId emitWhole(NodeImport& in, NodeId signal, int64_t axis, const Transform& wanted) {
  if (wanted.length.asInteger().value_or(INT64_MAX) > kLongestMatrixTransform) {
    return emitByRoutine(in, signal, axis, wanted);
  }
  const TensorType type = in.typeOf(signal);
  const Shape shape{type.shape[axis], type.shape.back(), wanted.isMirrored ? 1 : 2, wanted.results};
  return in.emit(
      "DFT", {signal, emitBasis(in, shape, wanted.length, type.dtype, wanted.isInverse, wanted.isInverse)},
      {{"axis", axis}});
}

// The length of the first of the shorter transforms that make up one, or 1 if a product is faster.
int64_t radixOf(const Expr& length) {
  const int64_t whole = length.asInteger().value_or(0);
  int64_t radix = 1;
  for (int64_t factor = 2; whole > kLongestFastProduct && factor * factor <= whole; ++factor) {
    radix = whole % factor == 0 && (factor <= kLargestRadix || radix == 1) ? factor : radix;
  }
  return radix;
}

// Cooley and Tukey's: the samples are a matrix, whose columns are transformed, then turned, then its rows.
NodeId emitInSteps(NodeImport& in, NodeId signal, int64_t axis, const Transform& wanted) {
  const int64_t rows = radixOf(wanted.length);
  if (rows == 1) {
    return emitWhole(in, signal, axis, wanted);
  }
  const TensorType type = in.typeOf(signal);
  const int64_t columns = fixedExtent(wanted.length) / rows;
  Shape missing(type.rank(), 0);
  missing[axis] = canonical(wanted.length - type.shape[axis]);
  signal = in.emit("Pad", {signal},
                   {{"before", Integers(type.rank(), 0)},
                    {"after", dimensionsAttribute(missing)},
                    {"mode", "constant"},
                    {"value", 0.0}});
  const Expr outer = countOf({type.shape.begin(), type.shape.begin() + axis});
  const Expr inner = countOf({type.shape.begin() + axis + 1, type.shape.end() - 1});
  const NodeId matrix = in.emitReshape(signal, {outer, rows, columns, inner, type.shape.back()});
  const NodeId turned =
      in.emit("Twiddle",
              {emitWhole(in, matrix, 1, {rows, rows, wanted.isInverse}),
               emitBasis(in, {columns, 2, 2, rows}, wanted.length, type.dtype, wanted.isInverse, false)},
              {});
  const int64_t kept = ceilDiv(fixedExtent(wanted.results), rows);
  const NodeId spectrum = emitInSteps(in, turned, 1, {columns, kept, wanted.isInverse, wanted.isMirrored});
  Shape shape = type.shape;
  shape[axis] = kept * rows;
  shape.back() = in.typeOf(spectrum).shape.back();
  return in.emitSlice(in.emitReshape(spectrum, shape), axis, 0, wanted.results);
}

NodeId emitTransform(NodeImport& in, NodeId signal, int64_t axis, const Expr& length, bool isInverse,
                     bool isOneSided) {
  in.requireThat(less(0, length), "its length must be positive");
  const Expr half = floorDiv(length, 2) + 1;
  const bool isMirrored = isInverse && isOneSided;
  signal = in.emitSlice(signal, axis, 0,
                        canonical(min(in.typeOf(signal).shape[axis], isMirrored ? half : length)));
  if (isMirrored) {
    signal = in.emit("WithConjugates", {signal}, {{"axis", axis}, {"length", oneSize(length)}});
  }
  return emitInSteps(in, signal, axis,
                     {length, canonical(isOneSided && !isInverse ? half : length), isInverse, isMirrored});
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
  NodeId frames = in.emit("Frames", {signal}, {{"length", oneSize(length)}, {"step", step}});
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

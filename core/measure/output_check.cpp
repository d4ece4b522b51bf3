#include "measure/output_check.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>
#include <set>

#include "kernel/conversion.h"
#include "kernel/evaluate.h"
#include "kernel/rounding.h"

namespace hone {
namespace {

constexpr int64_t kMinPoints = 16;
constexpr int64_t kMaxPoints = 256;
constexpr double kReferenceFlops = 2e5;  // Some tens of milliseconds in the evaluator.

// A NaN in every float type, with a payload that no operation produces but most pass on.
constexpr uint32_t kPoison = 0x7ffd7ffd;

std::vector<int64_t> samplePoints(const Kernel& kernel) {
  const TensorType type = kernel.output().type();
  const int64_t elements = type.elementCount();
  if (elements == 0) {
    return {};
  }
  const double affordable = kReferenceFlops * static_cast<double>(elements) / (countFlops(kernel) + 1);
  const auto count = static_cast<size_t>(
      std::min(elements, static_cast<int64_t>(std::clamp<double>(affordable, kMinPoints, kMaxPoints))));

  std::set<int64_t> corners = {0};
  for (int64_t extent : type.extents()) {
    std::set<int64_t> grown;
    for (int64_t corner : corners) {
      grown.insert({corner * extent, corner * extent + extent - 1});
    }
    while (grown.size() > count) {
      grown.erase(std::next(grown.begin(), static_cast<int64_t>(grown.size() / 2)));
    }
    corners = std::move(grown);
  }

  std::set<int64_t> points = corners;
  std::mt19937_64 random(0);
  while (points.size() < std::min(corners.size() + count, static_cast<size_t>(elements))) {
    points.insert(static_cast<int64_t>(random() % elements));
  }
  return {points.begin(), points.end()};
}

// Calls `visit` with the tensor's values as a span of float or double, if they are floats.
template <typename Visit>
void visitFloats(const Tensor& tensor, const Visit& visit) {
  if (tensor.type().dtype == DType::Float32) {
    visit(tensor.values<float>());
  } else if (tensor.type().dtype == DType::Float64) {
    visit(tensor.values<double>());
  }
}

double rootMeanSquare(const Tensor& tensor) {
  double squares = 0;
  visitFloats(tensor, [&](auto values) {
    for (double value : values) {
      squares += std::isfinite(value) ? value * value / static_cast<double>(values.size()) : 0;
    }
  });
  return std::sqrt(squares);
}

bool isClose(double actual, double expected, double typicalMagnitude, double tolerance) {
  if (!std::isfinite(expected)) {
    return actual == expected || (std::isnan(actual) && std::isnan(expected));
  }
  return std::abs(actual - expected) <= tolerance * (typicalMagnitude + std::abs(expected));
}

std::optional<int64_t> findPoison(const Tensor& output) {
  if (isHalfFloat(output.type().dtype)) {
    const std::span<uint16_t> bits = output.values<uint16_t>();
    const auto poisoned = std::ranges::find(bits, static_cast<uint16_t>(kPoison));
    return poisoned != bits.end() ? std::optional(poisoned - bits.begin()) : std::nullopt;
  }
  std::optional<int64_t> found;
  visitFloats(output, [&](auto values) {
    const auto poisoned = std::ranges::find_if(values, [](auto value) {
      return std::isnan(value) && std::memcmp(&value, &kPoison, sizeof kPoison) == 0;
    });
    if (poisoned != values.end()) {
      found = poisoned - values.begin();
    }
  });
  return found;
}

}  // namespace

std::optional<int64_t> OutputCheck::findDifference(const Tensor& actual, const Tensor& expected) const {
  std::optional<int64_t> found;
  if (!isFloat(actual.type().dtype) && mayBeStepOff_) {
    for (int64_t i = actual.type().elementCount(); i-- > 0;) {
      found = std::abs(actual.realAt(i) - expected.realAt(i)) > 1 ? i : found;
    }
  } else if (!isFloat(actual.type().dtype)) {
    const std::span<std::byte> bytes = actual.bytes();
    const auto differing = std::ranges::mismatch(bytes, expected.bytes()).in1;
    if (differing != bytes.end()) {
      found = (differing - bytes.begin()) / byteSize(actual.type().dtype);
    }
  }
  visitFloats(actual, [&](auto values) {
    const auto others = expected.values<typename decltype(values)::value_type>();
    const auto differing = std::ranges::mismatch(values, others, [&](double a, double b) {
                             return isClose(a, b, typicalMagnitude_, tolerance_);
                           }).in1;
    if (differing != values.end()) {
      found = differing - values.begin();
    }
  });
  return found;
}

OutputCheck::OutputCheck(const Kernel& kernel, std::span<const Tensor> arguments)
    : points_(samplePoints(kernel)),
      expected_(widened(evaluateAt(kernel, arguments, points_))),
      typicalMagnitude_(rootMeanSquare(expected_)),
      tolerance_(toleranceOf(kernel)),
      mayBeStepOff_(mayRoundEitherWay(kernel)) {}

void OutputCheck::poison(const Tensor& output) {
  const std::span<std::byte> bytes = output.bytes();
  const size_t words = bytes.size() / sizeof kPoison;
  std::fill_n(reinterpret_cast<uint32_t*>(bytes.data()), words, kPoison);
  std::memcpy(bytes.data() + words * sizeof kPoison, &kPoison, bytes.size() % sizeof kPoison);
}

std::optional<std::string> OutputCheck::findFault(const Tensor& written) {
  if (const auto element = findPoison(written)) {
    return fmt::format("element {} was not written, or was read first", *element);
  }

  const Tensor output = widened(written);
  const Tensor sampled(expected_.type());
  for (int64_t i = 0; i < std::ssize(points_); ++i) {
    writeScalar(sampled.data(), sampled.type().dtype, i, output.at(points_[i]));
  }
  if (const auto sample = findDifference(sampled, expected_)) {
    return fmt::format("element {} is {:.7g}, and the reference gives {:.7g}", points_[*sample],
                       sampled.realAt(*sample), expected_.realAt(*sample));
  }

  if (!firstPassed_) {
    firstPassed_ = Tensor(output.type());
    std::ranges::copy(output.bytes(), firstPassed_.data());
    // The samples alone may all be zeros of a sparse output.
    typicalMagnitude_ = std::max(typicalMagnitude_, rootMeanSquare(output));
  } else if (const auto element = findDifference(output, firstPassed_)) {
    return fmt::format("element {} is {:.7g}, and an earlier schedule gave {:.7g}", *element,
                       output.realAt(*element), firstPassed_.realAt(*element));
  }
  return std::nullopt;
}

}  // namespace hone

#include "schedule/algorithms/winograd_transform.h"

#include <algorithm>
#include <cmath>

namespace hone {
namespace {

// A sum with no zero terms and no multiplications by one.
Expr plusScaled(const Expr& sum, double scale, const Expr& term) {
  if (scale == 0 || !term) {
    return sum;
  }
  const double factor = sum ? std::abs(scale) : scale;
  const Expr scaled = factor == 1 ? term : term * constant(DType::Float32, factor);
  if (!sum) {
    return scaled;
  }
  return scale > 0 ? sum + scaled : sum - scaled;
}

Expr choose(const Expr& index, int count, const WinogradTransform::Operand& alternative) {
  Expr chosen = alternative(count - 1);
  for (int position = count - 2; position >= 0; --position) {
    chosen = select(equal(index, position), alternative(position), chosen);
  }
  return chosen;
}

// With 1 among them, flat data passes through that point alone, and gives equal results throughout a tile.
// As a second and last pair, 2 and -1/2 have half the gain of 2 and -2, and cost a few more operations.
std::vector<double> finitePoints(int count) {
  std::vector<double> points{1, -1, 2, count / 2 == 2 ? -0.5 : -2, 0.5, -0.5};
  points.insert(points.begin(), count % 2, 0);
  points.resize(count);
  return points;
}

}  // namespace

WinogradTransform::WinogradTransform(int outputs, int taps)
    : outputs_(outputs), taps_(taps), finite_(finitePoints(points() - 1)) {}

// The coefficients of the product of (x - p) over the other finite points.
std::vector<double> WinogradTransform::inputRow(int point) const {
  std::vector<double> coefficients{1};
  for (int other = 0; other < std::ssize(finite_); ++other) {
    if (other != point) {
      coefficients.insert(coefficients.begin(), 0);
      for (size_t power = 0; power + 1 < coefficients.size(); ++power) {
        coefficients[power] -= finite_[other] * coefficients[power + 1];
      }
    }
  }
  return coefficients;
}

double WinogradTransform::weightEntry(int point, int tap) const {
  if (point == std::ssize(finite_)) {
    return tap + 1 == taps_ ? 1 : 0;
  }
  double divisor = outputEntry(0, point);
  for (int other = 0; other < std::ssize(finite_); ++other) {
    divisor *= other == point ? 1 : finite_[point] - finite_[other];
  }
  return std::pow(finite_[point], tap) / divisor;
}

double WinogradTransform::outputEntry(int output, int point) const {
  if (point == std::ssize(finite_)) {
    return output + 1 == outputs_ ? 1 : 0;
  }
  // A half's powers are scaled up to be those of 2 in reverse, so that they take no more registers.
  const double p = finite_[point];
  return std::pow(p, output) * (std::abs(p) == 0.5 ? std::pow(2, outputs_ - 1) : 1);
}

// As a product of one factor for each pair, so that the rows share most of their arithmetic.
Expr WinogradTransform::vanishing(const Operand& element, int start, int first, int skipped) const {
  if (first == std::ssize(finite_)) {
    return element(start);
  }
  const auto rest = [&](int shift) { return vanishing(element, start + shift, first + 2, skipped); };
  if (skipped == first || skipped == first + 1) {
    return rest(0);
  }
  const double p = finite_[first];
  const double q = finite_[first + 1];
  return plusScaled(plusScaled(rest(2), p * q, rest(0)), -(p + q), rest(1));
}

Expr WinogradTransform::input(const Expr& index, const Operand& element) const {
  return choose(index, points(), [&](int point) {
    const int first = firstPair();
    const auto from = [&](int start) { return vanishing(element, start, first, point); };
    if (point < first || point + 1 == points()) {
      return from(point < first ? 0 : first);
    }
    const int partner = point % 2 == first ? point + 1 : point - 1;
    return plusScaled(from(first + 1), -finite_[partner], from(first));
  });
}

Expr WinogradTransform::weightFactor(const Expr& index, int tap) const {
  return choose(index, points(),
                [&](int point) { return constant(DType::Float32, weightEntry(point, tap)); });
}

Expr WinogradTransform::output(const Expr& index, const Operand& product) const {
  return choose(index, outputs_, [&](int output) {
    Expr sum = firstPair() == 0 ? Expr() : plusScaled({}, outputEntry(output, 0), product(0));
    sum = plusScaled(sum, outputEntry(output, points() - 1), product(points() - 1));
    for (int point = firstPair(); point + 1 < points(); point += 2) {
      if (finite_[point] == -finite_[point + 1]) {
        const Expr pair = plusScaled(product(point), output % 2 == 0 ? 1 : -1, product(point + 1));
        sum = plusScaled(sum, outputEntry(output, point), pair);
      } else {
        sum = plusScaled(sum, outputEntry(output, point), product(point));
        sum = plusScaled(sum, outputEntry(output, point + 1), product(point + 1));
      }
    }
    return sum;
  });
}

double WinogradTransform::gain() const {
  double largest = 0;
  for (int output = 0; output < outputs_; ++output) {
    std::vector<double> byInput(points());
    for (int point = 0; point < points(); ++point) {
      for (size_t input = 0; const double entry : inputRow(point)) {
        for (int tap = 0; tap < taps_; ++tap) {
          byInput[input] += std::pow(outputEntry(output, point) * weightEntry(point, tap) * entry, 2);
        }
        ++input;
      }
    }
    largest = std::max(largest, std::ranges::max(byInput));
  }
  return std::sqrt(largest);
}

}  // namespace hone

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "dataset/random_programs.h"
#include "support/arithmetic.h"

namespace hone {
namespace {

constexpr double kFewestElements = 3e4;
constexpr double kMostElements = 1.6e6;
constexpr double kMostMultiplyAdds = 3e7;

using Extents = std::vector<int64_t>;
using Indices = std::vector<std::string>;

struct Value {
  std::string name;
  Extents extents;

  std::string at(const Indices& indices) const {
    return fmt::format("{}[{}]", name, fmt::join(indices, ", "));
  }
};

Indices ownIndices(size_t rank) {
  const Indices names{"i", "j", "k", "l"};
  return {names.begin(), names.begin() + static_cast<ptrdiff_t>(rank)};
}

class ProgramWriter {
 public:
  explicit ProgramWriter(ProgramDice& dice) : dice_(dice) {}

  std::string write() {
    results_.push_back(addInput(firstShape()));
    for (int count = dice_.oneOf({1, 1, 1, 2, 2, 2, 3, 3, 4}); count > 0; --count) {
      const auto add =
          dice_.oneOf({&ProgramWriter::addAssignment, &ProgramWriter::addAssignment,
                       &ProgramWriter::addAssignment, &ProgramWriter::addStencil, &ProgramWriter::addStencil,
                       &ProgramWriter::addStencil, &ProgramWriter::addContraction,
                       &ProgramWriter::addContraction, &ProgramWriter::addWindow, &ProgramWriter::addTotal});
      if (!(this->*add)(Value(results_.back()))) {
        addAssignment(Value(results_.back()));
      }
    }
    return "kernel 1\n" + inputs_ + stages_;
  }

 private:
  // Powers of two crowd the caches' sets, and other sizes leave tails; both are common.
  int64_t extentNear(double size) {
    const auto whole = static_cast<uint64_t>(std::max(size, 2.0));
    const auto power = static_cast<int64_t>(std::bit_floor(whole + whole / 3));
    return dice_.oneOf({power, power, power + 2, static_cast<int64_t>(whole)});
  }

  Extents firstShape() {
    Extents extents;
    double rest = dice_.magnitude(kFewestElements, kMostElements);
    const int rank = dice_.oneOf({2, 2, 2, 2, 3, 3, 3, 3, 4, 4});
    for (int left = rank; left > 0; --left) {
      const bool isChannels = left > 2 && dice_.happens(0.5);
      const double even = std::pow(rest, 1.0 / left) * (left == 1 ? 1 : dice_.magnitude(0.5, 2));
      extents.push_back(isChannels ? dice_.between(2, 8) : extentNear(even));
      rest /= static_cast<double>(extents.back());
    }
    return extents;
  }

  Value addInput(Extents extents) {
    const std::string name = fmt::format("in{}", inputCount_++);
    inputs_ += fmt::format("input {}: f32[{}]\n", name, fmt::join(extents, ", "));
    return {name, std::move(extents)};
  }

  bool addStage(const Extents& extents, const std::string& body) {
    Indices axes = ownIndices(extents.size());
    for (size_t axis = 0; axis < axes.size(); ++axis) {
      axes[axis] += fmt::format(": {}", extents[axis]);
    }
    results_.push_back({fmt::format("s{}", results_.size()), extents});
    stages_ += fmt::format("{} = {}\n", results_.back().at(axes), body);
    return true;
  }

  size_t axisOf(const Extents& extents) { return dice_.between(0, std::ssize(extents) - 1); }
  std::string coefficient() { return fmt::format("0.{}", dice_.between(11, 99)); }

  // An earlier result of this shape, or a new input: as it is, transposed, broadcast or interleaved.
  std::string operandFor(Extents extents) {
    Indices indices = ownIndices(extents.size());
    const auto earlier = std::ranges::find(results_, extents, &Value::extents);
    const int64_t kind = dice_.between(0, 9);
    const auto axis = static_cast<ptrdiff_t>(axisOf(extents));
    if (kind < 2 && earlier != results_.end()) {
      return earlier->at(indices);
    }
    if (kind == 2) {
      std::swap(extents[axis], extents.back());
      std::swap(indices[axis], indices.back());
    } else if (kind < 6 && extents.size() > 1) {
      extents.erase(extents.begin() + axis);
      indices.erase(indices.begin() + axis);
    } else if (kind == 6 && static_cast<double>(product(extents)) < kMostElements / 2) {
      return interleavedOperand(extents);
    }
    return addInput(extents).at(indices);
  }

  std::string interleavedOperand(Extents extents) {
    Indices indices = ownIndices(extents.size());
    extents.push_back(dice_.between(2, 4));
    const Value input = addInput(extents);
    Indices terms;
    for (indices.emplace_back(); std::ssize(terms) < extents.back();) {
      indices.back() = fmt::to_string(terms.size());
      terms.push_back(input.at(indices) + " * " + coefficient());
    }
    return fmt::format("({})", fmt::join(terms, " + "));
  }

  bool addAssignment(const Value& last) {
    std::string body = last.at(ownIndices(last.extents.size())) + " * " + coefficient();
    for (int64_t count = dice_.between(0, 3); count > 0; --count) {
      const char* operation = dice_.oneOf({"+", "+", "-", "*"});
      body = fmt::format("({}) {} {}", body, operation, operandFor(last.extents));
    }
    const int64_t ending = dice_.between(0, 11);
    return addStage(last.extents, ending < 2    ? fmt::format("max({}, 0.0)", body)
                                  : ending == 2 ? fmt::format("({}) / 3.0", body)
                                  : ending == 3 ? fmt::format("tanh({})", body)
                                                : body);
  }

  bool addStencil(const Value& last) {
    Extents extents = last.extents;
    const int64_t radius = dice_.oneOf({1, 1, 1, 2});
    std::vector<Extents> points{Extents(extents.size())};
    const bool isBox = radius == 1 && dice_.happens(0.4);
    for (size_t axis = extents.size(); axis-- > 0 && points.size() < 9;) {
      if (extents[axis] <= 8 || dice_.happens(0.2)) {
        continue;
      }
      extents[axis] -= 2 * radius;
      std::ranges::for_each(points, [&](Extents& point) { point[axis] = radius; });
      for (size_t i = 0, centres = isBox ? points.size() : 1; i < centres; ++i) {
        for (int64_t offset = 1; offset <= radius; ++offset) {
          points.emplace_back(Extents(points[i]))[axis] -= offset;
          points.emplace_back(Extents(points[i]))[axis] += offset;
        }
      }
    }
    const bool isWeighted = dice_.happens(0.3);
    Indices terms;
    for (const Extents& point : points) {
      Indices indices = ownIndices(extents.size());
      for (size_t axis = 0; axis < indices.size(); ++axis) {
        indices[axis] += fmt::format(" + {}", point[axis]);
      }
      terms.push_back(last.at(indices) + (isWeighted ? " * " + coefficient() : ""));
    }
    const char* scaling = dice_.oneOf({"*", "*", "/"});
    return points.size() > 1 &&
           addStage(extents, fmt::format("({}) {} {}", fmt::join(terms, " + "), scaling, coefficient()));
  }

  // A product with a matrix along one axis.
  bool addContraction(const Value& last) {
    Extents extents = last.extents;
    const size_t axis = dice_.happens(0.6) ? extents.size() - 1 : axisOf(extents);
    const int64_t length = extents[axis];
    const double most = std::min(kMostMultiplyAdds, kMostElements * static_cast<double>(length)) /
                        static_cast<double>(product(extents));
    if (most < 4) {
      return false;
    }
    extents[axis] =
        extentNear(dice_.magnitude(std::max(2.0, std::min(most, 512.0) / 8), std::min(most, 512.0)));
    Indices indices = ownIndices(extents.size());
    const std::string kept = std::exchange(indices[axis], "r");
    const std::string matrix = dice_.happens(0.7) ? addInput({length, extents[axis]}).at({"r", kept})
                                                  : addInput({extents[axis], length}).at({kept, "r"});
    return addStage(extents, fmt::format("sum(r: {}) {} * {}", length, last.at(indices), matrix));
  }

  // A convolution over the last two axes, and across the one before them if that is short.
  bool addWindow(const Value& last) {
    Extents extents = last.extents;
    const size_t rank = extents.size();
    const int64_t taps = dice_.oneOf({3, 3, 3, 5});
    if (rank < 2 || std::min(extents[rank - 1], extents[rank - 2]) <= 2 * taps) {
      return false;
    }
    Indices indices = ownIndices(rank);
    indices[rank - 2] += " + r";
    indices[rank - 1] += " + s";
    extents[rank - 2] -= taps - 1;
    extents[rank - 1] -= taps - 1;
    const int64_t channels = rank > 2 ? extents[rank - 3] : 0;
    if (channels == 0 || static_cast<double>(product(extents) * taps * taps * 2) > kMostMultiplyAdds) {
      return addStage(extents, fmt::format("sum(r: {0}, s: {0}) {1} * {2}", taps, last.at(indices),
                                           addInput({taps, taps}).at({"r", "s"})));
    }
    const auto most = static_cast<int64_t>(kMostMultiplyAdds) / (product(extents) * taps * taps);
    extents[rank - 3] = dice_.between(2, std::min(most, 2 * channels));
    const std::string kept = std::exchange(indices[rank - 3], "c");
    return addStage(
        extents, fmt::format("sum(c: {0}, r: {1}, s: {1}) {2} * {3}", channels, taps, last.at(indices),
                             addInput({extents[rank - 3], channels, taps, taps}).at({kept, "c", "r", "s"})));
  }

  // One axis is summed away, alone or against a vector.
  bool addTotal(const Value& last) {
    Extents extents = last.extents;
    if (extents.size() < 2) {
      return false;
    }
    const auto axis = static_cast<ptrdiff_t>(axisOf(extents));
    const int64_t length = extents[axis];
    extents.erase(extents.begin() + axis);
    Indices indices = ownIndices(extents.size());
    indices.insert(indices.begin() + axis, "r");
    return addStage(extents, fmt::format("sum(r: {}) {}{}", length, last.at(indices),
                                         dice_.happens(0.7) ? " * " + addInput({length}).at({"r"}) : ""));
  }

  ProgramDice& dice_;
  std::vector<Value> results_;  // The first input, and then each stage.
  int inputCount_ = 0;
  std::string inputs_;
  std::string stages_;
};

}  // namespace

std::string randomLoopProgram(ProgramDice& dice) { return ProgramWriter(dice).write(); }

}  // namespace hone

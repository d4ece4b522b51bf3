#include "import/model/typical_shapes.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "expr/traverse.h"

namespace hone::onnx_import {
namespace {

constexpr int64_t kSequenceLength = 128;
constexpr int64_t kImageSide = 224;
constexpr int64_t kVolumeSide = 32;
constexpr int64_t kClipLength = 8;
// What is left of a signal after its strides: too little, and what it is then lengthened to give.
constexpr int64_t kFewFrames = 3;
constexpr int64_t kOrdinaryFrames = 64;
constexpr int64_t kOrdinaryMapSide = 7;
constexpr int64_t kLongestGuess = 1 << 20;
constexpr int64_t kLargestTried = 1024;
constexpr int64_t kMaxEvaluations = 1'000'000;
constexpr double kWeightOfWish = 1e-4;

// Moves one symbol at a time, or all that have one value (an image's two sides), while that mends something.
class Search {
 public:
  explicit Search(const Guesses& guesses) : guesses_(guesses) {
    for (int64_t value = 1; value <= kLargestTried; ++value) {
      candidates_.insert(value);
    }
    for (const auto& [name, guess] : guesses) {
      values_[name] = guess.value;
      for (int64_t step = 0; guess.value > kLargestTried && step < kLargestTried; ++step) {
        candidates_.insert(guess.value + step);
      }
    }
  }

  void want(const Expr& condition, double weight) {
    double& known = weights_[condition];
    if (known == 0) {
      addCandidatesOf(condition);
    }
    known = std::max(known, weight);
  }

  SymbolValues run() && {
    for (double faults = faultsAt(values_); faults > 0 && evaluations_ < kMaxEvaluations;) {
      Trial best{values_, faults};
      for (const std::vector<std::string>& symbols : moves()) {
        tryValues(symbols, best);
      }
      if (best.faults == faults) {
        break;
      }
      values_ = best.values;
      faults = best.faults;
    }
    return std::move(values_);
  }

 private:
  struct Trial {
    SymbolValues values;
    double faults = 0;
  };

  // A condition that fails is often mended by the value that one of its parts has, such as a sum of lengths.
  void addCandidatesOf(const Expr& condition) {
    const bool fails = bindSymbols(condition, values_).asInteger() != 1;
    forEachNode(condition, [&](const Expr& node) {
      const int64_t value = (fails ? bindSymbols(node, values_) : node).asInteger().value_or(0);
      if (value > kLargestTried && value < kLongestGuess) {
        candidates_.insert(value);
      }
    });
  }

  double faultsAt(const SymbolValues& values, double enough = HUGE_VAL) {
    double faults = 0;
    for (const auto& [condition, weight] : weights_) {
      ++evaluations_;
      faults += bindSymbols(condition, values).asInteger() == 1 ? 0 : weight;
      if (faults >= enough) {
        break;
      }
    }
    return faults;
  }

  std::vector<std::vector<std::string>> moves() const {
    std::vector<Expr> blamed;
    for (const auto& [condition, weight] : weights_) {
      if (bindSymbols(condition, values_).asInteger() != 1) {
        collectSymbols(condition, blamed);
      }
    }
    // The largest come first, as a batch of 1 is the best of the guesses.
    std::map<int64_t, std::set<std::string>, std::greater<>> byValue;
    for (const Expr& symbol : blamed) {
      if (values_.contains(symbol->name)) {
        byValue[values_.at(symbol->name)].insert(symbol->name);
      }
    }
    std::vector<std::vector<std::string>> moves;
    for (const auto& [value, names] : byValue) {
      if (names.size() > 1) {
        moves.emplace_back(names.begin(), names.end());
      }
      for (const std::string& name : names) {
        moves.push_back({name});
      }
    }
    return moves;
  }

  void tryValues(const std::vector<std::string>& symbols, Trial& best) {
    const auto now = static_cast<double>(values_.at(symbols[0]));
    std::vector<int64_t> nearest(candidates_.begin(), candidates_.end());
    std::ranges::sort(nearest, {},
                      [&](int64_t x) { return std::abs(std::log(static_cast<double>(x) / now)); });
    if (std::ranges::any_of(symbols, [&](const std::string& name) { return guesses_.at(name).isGiven; })) {
      std::erase_if(nearest, [&](int64_t x) { return x < values_.at(symbols[0]); });
    }
    SymbolValues values = values_;
    for (size_t i = 0; i < nearest.size() && best.faults > 0 && evaluations_ < kMaxEvaluations; ++i) {
      for (const std::string& name : symbols) {
        values[name] = nearest[i];
      }
      if (const double faults = faultsAt(values, best.faults); faults < best.faults) {
        best = {values, faults};
      }
    }
  }

  const Guesses& guesses_;
  SymbolValues values_;
  std::unordered_map<Expr, double, ExprHash> weights_;
  std::set<int64_t> candidates_;
  int64_t evaluations_ = 0;
};

using Sizes = std::unordered_set<Expr, ExprHash>;

SymbolValues searchFrom(const Guesses& guesses, const std::vector<Requirement>& requirements,
                        const Sizes& sizes) {
  Search search(guesses);
  for (const Requirement& requirement : requirements) {
    search.want(requirement.holds, requirement.alwaysHolds ? 1 : kWeightOfWish);
  }
  for (const Expr& size : sizes) {
    search.want(less(0, size), kWeightOfWish);
  }
  // A length of 1 would fit anything that it is broadcast against.
  for (const auto& [name, guess] : guesses) {
    if (guess.value > 1) {
      search.want(less(1, variable(name)), kWeightOfWish);
    }
  }
  return std::move(search).run();
}

bool holdsAt(const Requirement& requirement, const SymbolValues& values) {
  return bindSymbols(requirement.holds, values).asInteger() == 1;
}

// Those that grow with the symbol without end, unlike a remainder or a size with a cap.
Shape sizesThatFollow(const std::string& name, const Sizes& sizes, SymbolValues values) {
  constexpr int64_t kHuge = 1 << 26;
  constexpr int64_t kLongestStride = 1 << 14;
  const auto valueAt = [&](const Expr& size, int64_t length) {
    values[name] = length;
    return bindSymbols(size, values).asInteger().value_or(0);
  };
  Shape following;
  std::ranges::copy_if(sizes, std::back_inserter(following), [&](const Expr& size) {
    return usesVariable(size, name) &&
           valueAt(size, kHuge) - valueAt(size, kHuge / 2) >= kHuge / 2 / kLongestStride;
  });
  return following;
}

int64_t smallestOf(const Shape& sizes, const SymbolValues& values) {
  int64_t smallest = INT64_MAX;
  for (const Expr& size : bindSymbols(sizes, values)) {
    smallest = std::min(smallest, size.asInteger().value_or(INT64_MAX));
  }
  return smallest;
}

// Doubles each signal's length that leaves next to nothing after the model's strides, until it leaves an
// ordinary amount. A picture may well end as one pixel, unless it had to be enlarged to leave even that.
Guesses withLongerSignals(Guesses guesses, const SymbolValues& chosen, const Sizes& sizes) {
  for (auto& [name, guess] : guesses) {
    const bool isSequence = guess.value == kSequenceLength;
    const bool wasEnlarged = guess.value > 1 && chosen.at(name) > guess.value;
    if (guess.isGiven || !guess.isOfFloats || !(isSequence || wasEnlarged)) {
      continue;
    }
    const Shape following = sizesThatFollow(name, sizes, chosen);
    if (smallestOf(following, chosen) > kFewFrames) {
      continue;
    }
    SymbolValues values = chosen;
    for (values[name] = guess.value; values[name] < kLongestGuess; values[name] *= 2) {
      if (smallestOf(following, values) >= (isSequence ? kOrdinaryFrames : kOrdinaryMapSide)) {
        guess.value = values[name];
        break;
      }
    }
  }
  return guesses;
}

}  // namespace

UnfitSizes::UnfitSizes(bool areGuessed, std::string why)
    : UserError("{}: {}. Give input shapes that the model accepts with --typical-shapes or --samples",
                areGuessed ? "no typical shapes were found that fit" : "the typical shapes do not fit", why),
      reason(std::move(why)) {}

int64_t guessTypicalExtent(std::string_view name, size_t axis, size_t rank) {
  std::string lower(name);
  std::ranges::transform(lower, lower.begin(), [](unsigned char c) { return std::tolower(c); });
  const auto mentions = [&](std::string_view word) { return lower.find(word) != std::string::npos; };
  if (mentions("batch")) {
    return 1;
  }
  if (mentions("seq") || mentions("len") || rank == 1) {
    return kSequenceLength;
  }
  if (axis == 0) {
    const bool isLength =
        lower == "t" || std::ranges::any_of(std::array{"time", "step", "frame", "token"}, mentions);
    return !isLength ? 1 : rank < 4 ? kSequenceLength : kClipLength;
  }
  return rank == 4 ? kImageSide : rank > 4 ? kVolumeSide : kSequenceLength;
}

SymbolValues chooseTypicalValues(const Guesses& guesses, const std::vector<Requirement>& requirements,
                                 const std::vector<Expr>& sizes) {
  const Sizes distinct(sizes.begin(), sizes.end());
  SymbolValues chosen = searchFrom(guesses, requirements, distinct);
  if (const Guesses longer = withLongerSignals(guesses, chosen, distinct); longer != guesses) {
    const SymbolValues better = searchFrom(longer, requirements, distinct);
    const auto isKept = [&](const Requirement& each) {
      return holdsAt(each, better) || !holdsAt(each, chosen);
    };
    chosen = std::ranges::all_of(requirements, isKept) ? better : chosen;
  }
  for (const Requirement& requirement : requirements) {
    if (requirement.alwaysHolds && !holdsAt(requirement, chosen)) {
      throw UnfitSizes(std::ranges::any_of(guesses, [](const auto& guess) { return !guess.second.isGiven; }),
                       requirement.message);
    }
  }
  return chosen;
}

}  // namespace hone::onnx_import

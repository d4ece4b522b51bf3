#include "driver/model/variants.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "expr/traverse.h"
#include "kernel/symbols.h"

namespace hone {
namespace {

using Names = std::vector<std::string>;

// A schedule is trusted up to this many times the length that it was made for.
constexpr int64_t kReach = 4;
constexpr int64_t kFewRows = 8;
// A large size has blocks for every cache and work for every thread, so its schedule suits all larger ones.
// A batch counts for little, lest threads be given nothing else to share.
constexpr int64_t kLargeBatch = 4;
constexpr int64_t kLargeSide = 32;
constexpr int64_t kLargeLength = 1024;
constexpr double kLargeWork = 1 << 20;
constexpr int64_t kLargestValue = int64_t{1} << 26;

Names symbolsIn(std::span<const Expr> extents) {
  std::vector<Expr> symbols;
  std::ranges::for_each(extents, [&](const Expr& extent) { collectSymbols(extent, symbols); });
  Names names(symbols.size());
  std::ranges::transform(symbols, names.begin(), [](const Expr& symbol) { return symbol->name; });
  return names;
}

bool has(const Names& names, const std::string& name) { return std::ranges::count(names, name) != 0; }

double countAt(std::span<const Expr> extents, const SymbolValues& sizes) {
  double count = 1;
  for (const Expr& extent : extents) {
    count *= static_cast<double>(fixedExtent(bindSymbols(extent, sizes)));
  }
  return count;
}

// A kernel's open axes. A symbol may count something else, such as the samples that a frame is made of, so it
// is measured by its *length*: that of the shortest axis which depends on it.
class OpenAxes {
 public:
  explicit OpenAxes(const Kernel& kernel) : kernel_(kernel), result_(kernel.output().type().shape) {
    for (const Stage& stage : kernel.stages) {
      std::ranges::transform(stage.reduceAxes, std::back_inserter(summed_), &Axis::extent);
      for (const Axis& axis : stage.allAxes()) {
        if (hasSymbols(axis.extent) && std::ranges::count(extents_, axis.extent) == 0) {
          extents_.push_back(axis.extent);
        }
      }
    }
  }

  Names symbols() const { return symbolsIn(extents_); }
  double resultsAt(const SymbolValues& sizes) const { return countAt(result_, sizes); }
  double workAt(const SymbolValues& sizes) const { return workOf(heaviest(sizes), sizes); }

  bool areAllFilled(const SymbolValues& sizes) const {
    return std::ranges::all_of(symbols(), [&](const std::string& name) { return lengthOf(name, sizes) > 0; });
  }

  int64_t lengthOf(const std::string& symbol, const SymbolValues& sizes) const {
    int64_t length = INT64_MAX;
    for (const Expr& extent : extents_) {
      if (usesVariable(extent, symbol)) {
        length = std::min(length, fixedExtent(bindSymbols(extent, sizes)));
      }
    }
    return length;
  }

  // The least value that gives the symbol this length, if any does.
  std::optional<int64_t> valueFor(const std::string& symbol, int64_t length, SymbolValues sizes) const {
    const auto isShort = [&](int64_t value) {
      sizes[symbol] = value;
      return lengthOf(symbol, sizes) < length;
    };
    int64_t enough = 1;
    while (enough <= kLargestValue && isShort(enough)) {
      enough *= 2;
    }
    const auto values = std::views::iota(enough / 2 + 1, enough + 1);
    return enough > kLargestValue ? std::nullopt
                                  : std::optional(*std::ranges::partition_point(values, isShort));
  }

  // With no symbol smaller than it is in `sizes`.
  SymbolValues largeFrom(SymbolValues sizes) const {
    const std::optional<std::string> batch = batchSymbol();
    Names growing = symbols();
    if (batch) {
      lengthen(*batch, kLargeBatch, sizes);
      if (growing.size() > 1) {
        std::erase(growing, *batch);
      }
    }
    const Names summed = symbolsIn(summed_);
    for (const std::string& name : growing) {
      const bool isLength = summed.size() <= 2 && has(summed, name);
      lengthen(name, name == batch ? 1 : isLength ? kLargeLength : kLargeSide, sizes);
    }
    const bool hasOpenRows =
        result_.size() > 1 && std::ranges::any_of(symbolsIn(rowsOfResult()), std::bind_front(has, growing));
    for (SymbolValues before;
         before != sizes &&
         (workAt(sizes) < kLargeWork || (hasOpenRows && countAt(rowsOfResult(), sizes) < kLargeLength));) {
      before = sizes;
      for (const std::string& name : growing) {
        lengthen(name, 2 * lengthOf(name, before), sizes);
      }
    }
    return sizes;
  }

  // That of the result's first axis, unless it is one side of a matrix.
  std::optional<std::string> batchSymbol() const {
    const Names first = symbolsIn(std::span(result_).first(result_.empty() ? 0 : 1));
    const bool isMatrix = result_.size() < 3 && (symbols().size() == 1 || !rowSymbols().empty());
    return first.size() == 1 && !isMatrix && !usesSymbolBeyondFirstAxis(first[0]) ? std::optional(first[0])
                                                                                  : std::nullopt;
  }

  // For each operand of the kernel's main product that may come down to one row: the symbols that count its
  // rows.
  std::vector<Names> rowSymbols() const {
    const Stage& product = heaviest({});
    const std::vector<Expr> reads = loadsOf(product.body);
    std::vector<Names> groups;
    // A convolution sums over its taps too, and its rows are the samples of a signal, which are seldom few.
    const bool isMatrixProduct =
        product.reducer == Reducer::Sum && product.reduceAxes.size() == 1 && reads.size() > 1;
    for (size_t i = 0; isMatrixProduct && i < reads.size(); ++i) {
      Shape rows;
      for (const Axis& axis : product.axes) {
        const auto follows = [&](const Expr& read) { return usesVariable(read, axis.name); };
        if (follows(reads[i]) && std::ranges::count_if(reads, follows) == 1 && axis.extent != 1) {
          rows.push_back(axis.extent);
        }
      }
      Names names = symbolsIn(rows);
      std::erase_if(names, [&](const std::string& name) { return !has(symbolsIn(result_), name); });
      // The rows of an image are never few.
      if (!names.empty() && rows.size() <= 2 && std::ranges::all_of(rows, [](const Expr& extent) {
            return extent.asInteger().value_or(1) <= kFewRows;
          })) {
        groups.push_back(std::move(names));
      }
    }
    return groups;
  }

 private:
  static double workOf(const Stage& stage, const SymbolValues& sizes) {
    Shape extents;
    std::ranges::transform(stage.allAxes(), std::back_inserter(extents), &Axis::extent);
    return countAt(extents, sizes);
  }

  const Stage& heaviest(const SymbolValues& sizes) const {
    return *std::ranges::max_element(std::views::reverse(kernel_.stages), {}, [&](const Stage& stage) {
      return std::pair(workOf(stage, sizes), stage.isReduction());
    });
  }

  std::span<const Expr> rowsOfResult() const { return std::span(result_).first(result_.size() - 1); }

  bool usesSymbolBeyondFirstAxis(const std::string& symbol) const {
    return has(symbolsIn(std::span(result_).subspan(1)), symbol);
  }

  void lengthen(const std::string& symbol, int64_t length, SymbolValues& sizes) const {
    sizes[symbol] = std::max(sizes[symbol], valueFor(symbol, length, sizes).value_or(0));
  }

  const Kernel& kernel_;
  Shape result_;
  Shape extents_;
  Shape summed_;  // The extents of the reductions.
};

// A variant before it has its guard.
struct Candidate {
  SymbolValues sizes;
  VariantKind kind = VariantKind::Added;
  Names bounded;  // It suits any value of the other symbols.
};

std::vector<Candidate> addedCandidates(const OpenAxes& axes, const SymbolValues& large) {
  std::vector<Candidate> candidates;
  const auto withLength = [&](SymbolValues sizes, const std::string& name, int64_t length) {
    sizes[name] = axes.valueFor(name, length, sizes).value_or(sizes[name]);
    return sizes;
  };
  SymbolValues single = large;
  if (const std::optional<std::string> batch = axes.batchSymbol()) {
    single = withLength(large, *batch, 1);
    candidates.push_back({.sizes = single, .bounded = {*batch}});
  }
  for (const Names& rows : axes.rowSymbols()) {
    SymbolValues sizes = single;
    std::ranges::for_each(rows, [&](const std::string& name) { sizes = withLength(sizes, name, 1); });
    // An axis that counts the rows too, as a cache's keys do, must stay as long without them.
    for (const std::string& name : axes.symbols()) {
      if (const int64_t length = std::min(axes.lengthOf(name, single), kLargeLength);
          !has(rows, name) && axes.lengthOf(name, sizes) < length) {
        sizes = withLength(sizes, name, length);
      }
    }
    candidates.push_back({.sizes = sizes, .bounded = rows});
    candidates.push_back({.sizes = withLength(sizes, rows.back(), kFewRows), .bounded = rows});
  }
  return candidates;
}

// It reaches some way past the candidate's own sizes, but leaves those of each `later` one to that.
Expr guardOf(const OpenAxes& axes, const Candidate& candidate, std::span<const Candidate> later) {
  const SymbolValues& sizes = candidate.sizes;
  SymbolValues most;
  for (const std::string& name : candidate.bounded) {
    const int64_t length = axes.lengthOf(name, sizes);
    if (const auto beyond = axes.valueFor(name, length <= 1 ? 2 : kReach * length + 1, sizes)) {
      most[name] = std::max(*beyond - 1, sizes.at(name));
    }
  }
  for (const Candidate& other : later) {
    const auto growth = [&](const std::string& name) {
      return static_cast<double>(other.sizes.at(name) + 1) / static_cast<double>(sizes.at(name) + 1);
    };
    const std::string name = std::ranges::max(axes.symbols(), {}, growth);
    const auto isWithin = [&](const auto& bound) { return other.sizes.at(bound.first) <= bound.second; };
    if (other.kind != VariantKind::Added && growth(name) > 1 && std::ranges::all_of(most, isWithin)) {
      most[name] = static_cast<int64_t>(std::sqrt(sizes.at(name) * other.sizes.at(name)));
    }
  }
  Expr guard = boolean(true);
  for (const auto& [name, value] : most) {
    guard = both(guard, lessEqual(withEstimate(variable(name), sizes.at(name)), value));
  }
  return guard;
}

}  // namespace

std::vector<Variant> variantsOf(const Kernel& kernel, std::span<const SymbolValues> samples) {
  const OpenAxes axes(kernel);
  const Names symbols = axes.symbols();
  if (symbols.empty()) {
    return {{.sizes = estimatesOf(kernel)}};
  }
  std::vector<Candidate> candidates{{estimatesOf(kernel), VariantKind::Typical, symbols}};
  const auto add = [&](const Candidate& candidate) {
    if (const auto same = std::ranges::find(candidates, candidate.sizes, &Candidate::sizes);
        same != candidates.end()) {
      same->bounded = candidate.bounded;  // A given size that is an added one too has the reach of both.
    } else if (axes.areAllFilled(candidate.sizes)) {
      candidates.push_back(candidate);
    }
  };
  SymbolValues largest = candidates[0].sizes;
  for (const SymbolValues& sizes : samples) {
    add({sizes, VariantKind::Sample, symbols});
    std::ranges::for_each(largest,
                          [&](auto& size) { size.second = std::max(size.second, sizes.at(size.first)); });
  }
  largest = axes.largeFrom(largest);
  add({.sizes = largest});
  std::ranges::for_each(addedCandidates(axes, largest), add);

  std::ranges::sort(candidates, {}, [&](const Candidate& candidate) {
    return std::tuple(candidate.sizes == largest, axes.resultsAt(candidate.sizes),
                      -std::ssize(candidate.bounded), axes.workAt(candidate.sizes), candidate.sizes);
  });
  std::vector<Variant> variants;
  for (auto candidate = candidates.begin(); candidate != candidates.end(); ++candidate) {
    const std::span later(candidate + 1, candidates.end());
    variants.push_back({later.empty() ? boolean(true) : guardOf(axes, *candidate, later), candidate->sizes,
                        candidate->kind});
  }
  return variants;
}

}  // namespace hone

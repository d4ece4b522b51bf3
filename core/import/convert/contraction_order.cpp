#include "import/convert/contraction_order.h"

namespace hone::onnx_import {
namespace {

constexpr double kOpenSize = 1e12;
constexpr size_t kMostTermsSearched = 6;  // They have 2,700 orders.

struct Cost {
  int64_t growth = 0;  // The most open dimensions that a stored product has.
  double multiplications = 0;

  auto operator<=>(const Cost&) const = default;
};

struct Choice {
  TermPair pair;
  Cost cost;
};

class OrderSearch {
 public:
  OrderSearch(const Integers& result, const LabelSizes& sizes)
      : result_(result),
        sizes_(sizes),
        hasOpenSizes_(std::ranges::any_of(sizes, [&](const auto& entry) { return isOpen(entry.first); })) {}

  // A cheap first step may force one of a higher order, so with open sizes the steps after it count too.
  Choice best(const std::vector<Term>& terms) const {
    const bool looksAhead = hasOpenSizes_ && terms.size() > 2 && terms.size() <= kMostTermsSearched;
    std::optional<Choice> best;
    for (size_t first = 0; first < terms.size(); ++first) {
      for (size_t second = first + 1; second < terms.size(); ++second) {
        const Integers kept = labelsLeftBy(terms, {first, second}, result_);
        Cost cost{std::ranges::count_if(kept, [&](int64_t label) { return isOpen(label); }),
                  multiplicationsOf(terms[first], terms[second])};
        if (looksAhead) {
          std::vector<Term> left = terms;
          left[first].labels = kept;
          left.erase(left.begin() + static_cast<ptrdiff_t>(second));
          const Cost later = this->best(left).cost;
          cost = {std::max(cost.growth, later.growth), cost.multiplications + later.multiplications};
        }
        if (!best || cost < best->cost) {
          best = {{first, second}, cost};
        }
      }
    }
    return best.value();
  }

 private:
  bool isOpen(int64_t label) const { return !sizes_.at(label).asInteger(); }

  double multiplicationsOf(const Term& a, const Term& b) const {
    double count = 1;
    for (const auto& [label, size] : sizes_) {
      if (hasLabel(a.labels, label) || hasLabel(b.labels, label)) {
        count *= isOpen(label) ? kOpenSize : static_cast<double>(fixedExtent(size));
      }
    }
    return count;
  }

  const Integers& result_;
  const LabelSizes& sizes_;
  bool hasOpenSizes_;
};

}  // namespace

Integers labelsLeftBy(const std::vector<Term>& terms, TermPair pair, const Integers& result) {
  Integers kept;
  for (size_t position : {pair.first, pair.second}) {
    for (int64_t label : terms[position].labels) {
      const auto needs = [&](const Term& term) {
        return &term != &terms[pair.first] && &term != &terms[pair.second] && hasLabel(term.labels, label);
      };
      if (!hasLabel(kept, label) && (hasLabel(result, label) || std::ranges::any_of(terms, needs))) {
        kept.push_back(label);
      }
    }
  }
  return kept;
}

TermPair nextPair(const std::vector<Term>& terms, const Integers& result, const LabelSizes& sizes) {
  return OrderSearch(result, sizes).best(terms).pair;
}

}  // namespace hone::onnx_import

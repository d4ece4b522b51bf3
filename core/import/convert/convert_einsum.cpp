// An equation of any number of operands becomes products of two.

#include <algorithm>
#include <map>

#include "import/convert/contraction_order.h"
#include "import/convert/converter.h"

namespace hone::onnx_import {
namespace {

constexpr size_t kMaxOperands = 64;
constexpr std::string_view kEllipsis = "...";

// A letter's label is its code. The dimensions under an ellipsis count back from -1, which aligns them as
// broadcasting does and sorts them before the letters.
Integers labelsOf(std::string_view text, int64_t ellipsisRank) {
  Integers labels;
  for (bool hasEllipsis = false; !text.empty();) {
    if (!hasEllipsis && text.starts_with(kEllipsis)) {
      hasEllipsis = true;
      for (int64_t label = -ellipsisRank; label < 0; ++label) {
        labels.push_back(label);
      }
      text.remove_prefix(kEllipsis.size());
      continue;
    }
    const char letter = text.front();
    require((letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z'),
            "each term of its equation may hold only letters and one '...'");
    labels.push_back(letter);
    text.remove_prefix(1);
  }
  return labels;
}

class Equation {
 public:
  Equation(NodeImport& in, std::string equation) : in_(in) {
    std::erase(equation, ' ');
    const size_t arrow = equation.find("->");
    readOperands(std::string_view(equation).substr(0, arrow));
    std::map<int64_t, int> uses;
    for (const Term& term : terms_) {
      for (int64_t label : term.labels) {
        ++uses[label];
      }
    }
    if (arrow == std::string::npos) {
      for (const auto& [label, count] : uses) {
        if (label < 0 || count == 1) {
          result_.push_back(label);
        }
      }
      return;
    }
    result_ =
        labelsOf(equation.substr(arrow + 2), uses.empty() ? 0 : -std::min<int64_t>(uses.begin()->first, 0));
    for (int64_t label : result_) {
      require(uses.erase(label) == 1, "the result of its equation names '{}' twice, or no operand has it",
              static_cast<char>(label));
    }
  }

  NodeId emit() {
    if (terms_.size() == 1) {
      return emitContraction(in_, {terms_[0]}, result_).value;
    }
    // Summing what only one operand has first keeps it out of the products' loops.
    for (size_t i = 0; i < terms_.size(); ++i) {
      if (const Integers kept = labelsLeftBy(terms_, {i, i}, result_); kept != terms_[i].labels) {
        terms_[i] = emitContraction(in_, {terms_[i]}, kept);
      }
    }
    while (terms_.size() > 2) {
      const auto [first, second] = nextPair(terms_, result_, sizes_);
      terms_[first] = emitContraction(in_, {terms_[first], terms_[second]},
                                      labelsLeftBy(terms_, {first, second}, result_));
      terms_.erase(terms_.begin() + static_cast<ptrdiff_t>(second));
    }
    return emitContraction(in_, terms_, result_).value;
  }

 private:
  void readOperands(std::string_view text) {
    const auto count = static_cast<size_t>(std::ranges::count(text, ',')) + 1;
    require(count == in_.inputCount(), "its equation has {} operands, but it has {} inputs", count,
            in_.inputCount());
    for (size_t position = 0; position < count; ++position) {
      const std::string_view term = text.substr(0, text.find(','));
      text.remove_prefix(std::min(term.size() + 1, text.size()));
      const TensorType type = in_.type(position);
      const Integers labels = labelsOf(term, type.rank() - std::ssize(labelsOf(term, 0)));
      require(std::ssize(labels) == type.rank(), "the term '{}' does not fit its input {}", term,
              toText(type));
      for (size_t d = 0; d < labels.size(); ++d) {
        // A 1 may be broadcast, and any other constant settles the size.
        Expr& size = sizes_.try_emplace(labels[d], 1).first->second;
        size = size.asInteger() == 1 || type.shape[d].asInteger() > 1 ? type.shape[d] : size;
      }
      terms_.push_back({in_.input(position), labels});
    }
  }

  NodeImport& in_;
  std::vector<Term> terms_;
  Integers result_;
  LabelSizes sizes_;
};

Results convertEinsum(NodeImport& in) {
  return {Equation(in, required(in.find<std::string>("equation"), "equation")).emit()};
}

}  // namespace

std::vector<Converter> einsumConverters() {
  return {
      {"Einsum", kMaxOperands, convertEinsum},
      {"Det", 1, [](NodeImport& in) { return Results{in.emit("Det")}; }},
  };
}

}  // namespace hone::onnx_import

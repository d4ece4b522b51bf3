#include "passes/recognize_terms.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace hone {
namespace {

// These bound the work for each node, and are above what any of the formulas needs.
constexpr int kMaxDepth = 7;
constexpr size_t kMaxSources = 24;
constexpr size_t kMaxTerms = 6;

bool isArithmetic(const Node& node) {
  static const std::set<std::string_view> kOps{"Add", "Sub", "Mul", "Div", "Neg", "Pow", "Reciprocal"};
  return isFloat(node.type.dtype) && kOps.contains(node.op);
}

Terms single(NodeId id) { return {{Factors{{id, 1}}, 1.0}}; }
Terms number(double value) { return {{Factors{}, value}}; }

// Terms that cancel are kept, since x - x is not 0 for every x.
Terms plus(Terms a, const Terms& b) {
  for (const auto& [factors, coefficient] : b) {
    a[factors] += coefficient;
  }
  return a;
}

Terms times(const Terms& a, const Terms& b) {
  Terms result;
  for (const auto& [left, leftCoefficient] : a) {
    for (const auto& [right, rightCoefficient] : b) {
      Factors factors = left;
      for (const auto& [id, exponent] : right) {
        factors[id] += exponent;
      }
      result[factors] += leftCoefficient * rightCoefficient;
    }
  }
  return result;
}

// These give no terms where the result is not a sum of products.
Terms inverse(const Terms& terms) {
  if (terms.size() != 1 || terms.begin()->second == 0) {
    return {};
  }
  Factors factors = terms.begin()->first;
  for (auto& [id, exponent] : factors) {
    exponent = -exponent;
  }
  return {{factors, 1 / terms.begin()->second}};
}

Terms raised(const Terms& base, const Node& exponent) {
  const double power =
      exponent.op == kConstantOp && exponent.type.elementCount() == 1 ? exponent.value().realAt(0) : 0;
  if (power != 2 && power != 3) {
    return {};
  }
  return power == 2 ? times(base, base) : times(times(base, base), base);
}

Terms expandWithin(const Rewriter& graph, NodeId id, const std::set<NodeId>& leaves, int depth) {
  const Node& node = graph.node(id);
  if (const std::optional<double> value = scalarOf(node)) {
    return number(*value);
  }
  if (leaves.contains(id) || depth == 0 || !isArithmetic(node)) {
    return single(id);
  }
  const auto operand = [&](size_t i) { return expandWithin(graph, node.inputs[i], leaves, depth - 1); };
  Terms terms = operand(0);
  if (node.op == "Add" || node.op == "Sub") {
    terms = plus(terms, times(operand(1), number(node.op == "Add" ? 1 : -1)));
  } else if (node.op == "Mul" || node.op == "Div") {
    terms = times(terms, node.op == "Mul" ? operand(1) : inverse(operand(1)));
  } else if (node.op == "Pow") {
    terms = raised(terms, graph.input(node, 1));
  } else {
    terms = node.op == "Neg" ? times(terms, number(-1)) : inverse(terms);
  }
  const bool reachesLeaf = std::ranges::any_of(terms, [&](const auto& term) {
    return std::ranges::any_of(term.first, [&](const auto& factor) { return leaves.contains(factor.first); });
  });
  return reachesLeaf && terms.size() <= kMaxTerms ? terms : single(id);
}

// A float16 model computes in float32, but its file has rounded each constant: the wanted number, or the
// divisor that stands for it, or the square of either where the file takes a root.
bool standsFor(double value, double wanted, DType type) {
  const auto equals = [&](double number) {
    return std::abs(value - number) <= (type == DType::Float64 ? 1e-14 : 4e-6) * std::abs(number);
  };
  const auto isStoredAsPower = [&](double power) {
    const double stored =
        convert({.real = std::pow(std::abs(wanted), power)}, DType::Float64, DType::Float16).real;
    return equals(std::copysign(std::pow(stored, 1 / power), wanted));
  };
  return equals(wanted) ||
         (type == DType::Float32 && std::ranges::any_of(std::array{1, -1, 2, -2}, isStoredAsPower));
}

}  // namespace

std::optional<double> scalarOf(const Node& node) {
  if (node.op != kConstantOp || !isFloat(node.type.dtype) || node.type.elementCount() != 1 ||
      !std::isfinite(node.value().realAt(0))) {
    return std::nullopt;
  }
  return node.value().realAt(0);
}

Terms expand(const Rewriter& graph, NodeId id, const std::set<NodeId>& leaves) {
  return expandWithin(graph, id, leaves, kMaxDepth);
}

bool isClose(const Terms& terms, const Terms& wanted, DType type) {
  return std::ranges::equal(terms, wanted, [&](const auto& a, const auto& b) {
    // The first term's constant may have been taken out of the sum, and the rest rounded on its own.
    const auto& [first, common] = *terms.begin();
    return a.first == b.first &&
           (standsFor(a.second, b.second, type) ||
            (a.first != first && standsFor(a.second / common, b.second / wanted.begin()->second, type)));
  });
}

std::vector<NodeId> arithmeticSources(const Rewriter& graph, NodeId id) {
  std::vector<NodeId> found{id};
  for (size_t next = 0; next < found.size() && found.size() < kMaxSources; ++next) {
    const Node& node = graph.node(found[next]);
    if (!isArithmetic(node)) {
      continue;
    }
    for (NodeId input : node.inputs) {
      if (graph.node(input).op != kConstantOp && std::ranges::count(found, input) == 0) {
        found.push_back(input);
      }
    }
  }
  return found;
}

}  // namespace hone

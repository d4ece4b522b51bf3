#include "kernel/flops.h"

#include <algorithm>

#include "expr/traverse.h"
#include "kernel/symbols.h"

namespace hone {
namespace {

int countFloatOperations(const Expr& expr) {
  int count = 0;
  forEachNode(expr, [&](const Expr& node) {
    count += isFloat(node->type) && (isBinary(node->op) || isUnary(node->op)) ? 1 : 0;
  });
  return count;
}

// Calls `visit(operations, axes)` for each loop nest, with the operations at one of its points.
template <typename Visit>
void forEachNest(const Kernel& kernel, const Visit& visit) {
  for (const Stage& stage : kernel.stages) {
    const bool sumsIntegerProducts =
        stage.reducer == Reducer::Sum && stage.body->op == Op::Mul && !isFloat(stage.body->type);
    visit(countFloatOperations(stage.body) + (stage.isReduction() && isFloat(stage.body->type) ? 1 : 0) +
              (sumsIntegerProducts ? 2 : 0),
          stage.allAxes());
    if (stage.update) {
      visit(countFloatOperations(stage.update->value), stage.update->axes);
    }
  }
}

}  // namespace

double countFlops(const Kernel& kernel) {
  double flops = 0;
  forEachNest(kernel,
              [&](int operations, const std::vector<Axis>& axes) { flops += operations * pointCount(axes); });
  return flops;
}

Expr flopsFormulaOf(const Kernel& kernel) {
  Substitution numbered;
  for (const Expr& own : symbolsOf(kernel)) {
    numbered.emplace(own->name, symbol(static_cast<int>(numbered.size()), typicalExtent(own)));
  }
  Expr flops = constant(DType::Float64, 0.0);
  forEachNest(kernel, [&](int operations, const std::vector<Axis>& axes) {
    Expr term = constant(DType::Float64, static_cast<double>(operations));
    for (const Axis& axis : axes) {
      term = term * cast(DType::Float64, substitute(axis.extent, numbered));
    }
    flops = operations == 0 ? flops : flops + term;
  });
  return flops;
}

}  // namespace hone

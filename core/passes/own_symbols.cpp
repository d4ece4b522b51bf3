#include "passes/own_symbols.h"

#include <algorithm>

#include "expr/dimensions.h"
#include "expr/traverse.h"
#include "kernel/symbols.h"

namespace hone {
namespace {

// The quotients, minima and maxima that one of its tensors is at least as long as. Such a formula lies in a
// symbol's range, if it is never negative. The longest come first.
std::vector<Expr> formulasOf(const Kernel& kernel) {
  Shape dimensions = kernel.output().type().shape;
  for (const Parameter& parameter : kernel.parameters) {
    std::ranges::copy(parameter.type.shape, std::back_inserter(dimensions));
  }
  std::vector<Expr> formulas;
  for (const Expr& dimension : dimensions) {
    forEachNode(dimension, [&](const Expr& part) {
      if ((part->op == Op::FloorDiv || part->op == Op::Min || part->op == Op::Max) &&
          std::ranges::count(formulas, part) == 0 && isProvable(lessEqual(part, dimension)) &&
          isProvable(lessEqual(0, part)) && !isProvable(less(0, part))) {
        formulas.push_back(part);
      }
    });
  }
  std::ranges::sort(formulas, std::greater(), nodeCount);
  return formulas;
}

// Where a kernel knows some sizes only through one formula, that becomes a symbol, which is far quicker to
// reason about. Returns the formulas by their symbols.
Substitution nameFormulas(Kernel& kernel) {
  Substitution formulas;
  for (const Expr& formula : formulasOf(kernel)) {
    const Expr name =
        withEstimate(variable("$formula" + std::to_string(formulas.size())), typicalExtent(formula));
    Kernel shorter = mapExpressions(kernel, [&](const Expr& expr) {
      return expr ? transform(expr, [&](const Expr& part) { return part == formula ? name : part; }) : expr;
    });
    const auto isInFormula = [&](const Expr& left) { return usesVariable(formula, left->name); };
    if (std::ranges::none_of(symbolsOf(shorter), isInFormula)) {
      kernel = std::move(shorter);
      formulas.emplace(name->name, formula);
    }
  }
  return formulas;
}

}  // namespace

KernelCall callWithOwnSymbols(Kernel kernel) {
  const Substitution formulas = nameFormulas(kernel);
  KernelCall call;
  Substitution own;
  for (const Expr& outer : symbolsOf(kernel)) {
    own.emplace(outer->name, symbol(static_cast<int>(own.size()), typicalExtent(outer)));
    call.symbolValues.push_back(substitute(outer, formulas));
  }
  if (!own.empty()) {
    kernel = mapExpressions(std::move(kernel),
                            [&](const Expr& expr) { return expr ? substitute(expr, own) : expr; });
  }
  call.kernel = std::make_shared<const Kernel>(std::move(kernel));
  return call;
}

}  // namespace hone

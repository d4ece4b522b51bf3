#include "kernel/symbols.h"

#include "expr/traverse.h"

namespace hone {

Kernel mapExpressions(Kernel kernel, const std::function<Expr(const Expr&)>& replace) {
  const auto mapOne = [&](Expr& expr) { expr = replace(expr); };
  const auto mapAll = [&](std::vector<Expr>& exprs) {
    for (Expr& expr : exprs) {
      mapOne(expr);
    }
  };
  const auto mapAxes = [&](std::vector<Axis>& axes) {
    for (Axis& axis : axes) {
      mapOne(axis.extent);
    }
  };
  for (Parameter& parameter : kernel.parameters) {
    mapAll(parameter.type.shape);
  }
  for (Stage& stage : kernel.stages) {
    mapAxes(stage.axes);
    mapAxes(stage.reduceAxes);
    mapOne(stage.body);
    if (stage.scatter) {
      mapAll(stage.scatter->shape);
      mapAll(stage.scatter->indices);
      mapOne(stage.scatter->guard);
    }
    if (stage.update) {
      mapAxes(stage.update->axes);
      mapAll(stage.update->indices);
      mapOne(stage.update->value);
    }
  }
  return kernel;
}

std::vector<Expr> symbolsOf(const Kernel& kernel) {
  std::vector<Expr> symbols;
  mapExpressions(kernel, [&](const Expr& expr) {
    collectSymbols(expr, symbols);
    return expr;
  });
  return symbols;
}

SymbolValues estimatesOf(const Kernel& kernel) {
  SymbolValues estimates;
  for (const Expr& size : symbolsOf(kernel)) {
    estimates[size->name] = typicalExtent(size);
  }
  return estimates;
}

Kernel withEstimates(Kernel kernel, const SymbolValues& estimates) {
  Substitution symbols;
  for (const auto& [name, estimate] : estimates) {
    symbols[name] = withEstimate(variable(name), estimate);
  }
  return mapExpressions(std::move(kernel), [&](const Expr& expr) { return substitute(expr, symbols); });
}

Kernel bindSymbols(Kernel kernel, const SymbolValues& values) {
  return mapExpressions(std::move(kernel), [&](const Expr& expr) { return bindSymbols(expr, values); });
}

}  // namespace hone

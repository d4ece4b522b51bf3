#include "ops/symbolic_value.h"

#include <algorithm>
#include <unordered_map>

#include "expr/traverse.h"
#include "ops/operator.h"

namespace hone {
namespace {

constexpr int64_t kMaxSmallElements = 64;
constexpr int64_t kMaxExpressionNodes = 400;

Shape extentsOf(const std::vector<Axis>& axes) {
  Shape shape;
  for (const Axis& axis : axes) {
    shape.push_back(axis.extent);
  }
  return shape;
}

// Null if it is too intricate to keep; a kernel then computes it.
Expr tidied(const Expr& element) try {
  if (!element || nodeCount(element) > kMaxExpressionNodes) {
    return {};
  }
  if (element->type == DType::Int32) {
    return cast(DType::Int32, canonical(cast(DType::Int64, element)));
  }
  return element->type == DType::Int64 || element->type == DType::Bool ? canonical(element) : element;
} catch (const UserError&) {
  return {};
}

class Evaluator {
 public:
  void define(const std::string& name, const Shape& shape, SymbolicValue value) {
    tensors_[name] = {shape, std::move(value)};
  }

  SymbolicValue evaluate(const Stage& stage) {
    if (stage.scatter || stage.update || !isSmall({.shape = extentsOf(stage.allAxes())})) {
      return {};
    }
    SymbolicValue value;
    for (int64_t point = 0; point < typicalCount(extentsOf(stage.axes)); ++point) {
      moveTo(stage.axes, point);
      value.push_back(tidied(stage.isReduction() ? reduce(stage) : element(stage.body)));
    }
    return value;
  }

 private:
  struct Entry {
    Shape shape;
    SymbolicValue value;
  };

  void moveTo(const std::vector<Axis>& axes, int64_t point) {
    for (size_t d = axes.size(); d-- > 0;) {
      indices_[axes[d].name] = point % fixedExtent(axes[d].extent);
      point /= fixedExtent(axes[d].extent);
    }
  }

  Expr reduce(const Stage& stage) {
    Expr total;
    for (int64_t point = 0; point < typicalCount(extentsOf(stage.reduceAxes)); ++point) {
      moveTo(stage.reduceAxes, point);
      const Expr term = element(stage.body);
      if (!term) {
        return {};
      }
      total = total ? binary(combinerOf(stage.reducer), total, term) : term;
    }
    return total;
  }

  Expr element(const Expr& expr) const {
    if (expr->op == Op::Var && !isSymbol(expr)) {
      return indices_.at(expr->name);
    }
    std::vector<Expr> args;
    for (const Expr& arg : expr->args) {
      args.push_back(element(arg));
      if (!args.back()) {
        return {};
      }
      if (const auto known = args[0].asInteger(); known && expr->op == Op::Select) {
        return element(expr[*known != 0 ? 1 : 2]);
      }
    }
    if (expr->op != Op::Load) {
      return withArgs(expr, std::move(args));
    }
    const Entry& tensor = tensors_.at(expr->name);
    const int64_t position = flatIndex(args, tensor.shape).asInteger().value_or(-1);
    return position >= 0 && position < std::ssize(tensor.value) ? tensor.value[position] : Expr();
  }

  std::unordered_map<std::string, Entry> tensors_;
  std::unordered_map<std::string, int64_t> indices_;
};

}  // namespace

bool isSmall(const TensorType& type) {
  int64_t room = kMaxSmallElements;
  for (const Expr& dimension : type.shape) {
    room /= std::max<int64_t>(dimension.asInteger().value_or(kMaxElements), 1);
  }
  return room > 0;
}

SymbolicValue symbolicValueOf(const Tensor& tensor) {
  SymbolicValue value;
  for (int64_t i = 0; i < tensor.type().elementCount(); ++i) {
    value.push_back(constant(tensor.type().dtype, tensor.at(i)));
  }
  return value;
}

SymbolicValue evaluateSymbolically(const Node& node, const NodeLookup& lookup,
                                   const std::function<SymbolicValue(NodeId)>& valueOf) {
  if (findOperator(node.op) == nullptr || !isSmall(node.type)) {
    return {};
  }
  const NodeKernel call = kernelOf(node, lookup);
  Evaluator evaluator;
  for (size_t i = 0; i < call.arguments.size(); ++i) {
    const Parameter& parameter = call.kernel.parameters[i];
    evaluator.define(parameter.name, parameter.type.shape, valueOf(call.arguments[i]));
  }
  SymbolicValue value;
  for (const Stage& stage : call.kernel.stages) {
    value = evaluator.evaluate(stage);
    evaluator.define(stage.name, stage.type().shape, value);
  }
  return std::ranges::any_of(value, &Expr::operator bool) ? value : SymbolicValue();
}

bool isComplete(const SymbolicValue& value, const TensorType& type) {
  return !hasSymbols(type.shape) && std::ssize(value) == type.elementCount() &&
         std::ranges::all_of(value, &Expr::operator bool);
}

Tensor asTensor(const SymbolicValue& value, const TensorType& type) {
  if (!isComplete(value, type) || hasSymbols(value)) {
    return {};
  }
  Tensor tensor(type);
  for (int64_t i = 0; i < std::ssize(value); ++i) {
    writeScalar(tensor.data(), type.dtype, i, value[i]->value);
  }
  return tensor;
}

Attributes shapeAttributes(const SymbolicValue& value, const TensorType& type) {
  return {{"extents", dimensionsAttribute(value)}, {"shape", type.extents()}};
}

}  // namespace hone

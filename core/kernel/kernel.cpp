#include "kernel/kernel.h"

#include <algorithm>
#include <set>

#include "expr/simplify.h"
#include "expr/symbol.h"
#include "expr/text.h"
#include "expr/traverse.h"
#include "kernel/loads.h"
#include "support/error.h"
#include "support/text.h"

namespace hone {
namespace {

void claimName(std::set<std::string>& taken, const std::string& name) {
  if (!isIdentifier(name)) {
    throw UserError("'{}' is not a valid name", name);
  }
  if (!taken.insert(name).second) {
    throw UserError("the name '{}' is used twice", name);
  }
}

void verifyExtent(const Expr& extent) {
  const auto isAxis = [](const Expr& node) { return node->op == Op::Var && !isSymbol(node); };
  if (!extent->isIndex || anyNode(extent, isAxis)) {
    throw UserError("the extent '{}' must be made of whole numbers and symbols", toText(extent));
  }
}

void claimAxes(std::set<std::string>& taken, const Stage& stage, const std::vector<Axis>& axes) try {
  for (const Axis& axis : axes) {
    claimName(taken, axis.name);
    verifyExtent(axis.extent);
  }
} catch (const UserError& error) {
  throw UserError("in '{}': {}", stage.name, error.what());
}

void verifyStage(const Kernel& kernel, const Stage& stage, const std::set<std::string>& earlierTensors) {
  std::set<std::string> axes;
  bool isUpdating = false;
  const auto check = [&](const Expr& node) {
    if (node->op == Op::Var && !isSymbol(node) && !axes.contains(node->name)) {
      throw UserError("'{}' has no axis '{}'", stage.name, node->name);
    }
    if (node->op != Op::Load) {
      return;
    }
    if (!earlierTensors.contains(node->name) && !(isUpdating && node->name == stage.name)) {
      throw UserError("'{}' reads '{}', which is not defined before it", stage.name, node->name);
    }
    const TensorType type = kernel.typeOf(node->name);
    if (type.dtype != node->type || type.shape.size() != node->args.size()) {
      throw UserError("'{}' reads '{}' as {} with {} indices, but it is {}", stage.name, node->name,
                      nameOf(node->type), node->args.size(), toText(type));
    }
  };
  claimAxes(axes, stage, stage.axes);
  if (stage.scatter) {
    if (&stage != &kernel.output() || stage.isReduction()) {
      throw UserError("'{}' scatters, which only an output that is no reduction may do", stage.name);
    }
    forEachNode(stage.scatter->guard, check);
    std::ranges::for_each(stage.scatter->indices, [&](const Expr& index) { forEachNode(index, check); });
  }
  claimAxes(axes, stage, stage.reduceAxes);
  if ((stage.reducer == Reducer::Sum || stage.reducer == Reducer::Product) &&
      stage.body->type == DType::Bool) {
    throw UserError("'{}' sums or multiplies bools; cast them first", stage.name);
  }
  forEachNode(stage.body, check);
  if (!stage.update) {
    return;
  }
  if (stage.isReduction() || stage.scatter) {
    throw UserError("'{}' is updated, so it must be no reduction; give that a stage of its own", stage.name);
  }
  if (stage.update->value->type != stage.body->type) {
    throw UserError("'{}' is {}, but its update is {}", stage.name, nameOf(stage.body->type),
                    nameOf(stage.update->value->type));
  }
  isUpdating = true;
  axes.clear();
  claimAxes(axes, stage, stage.update->axes);
  forEachNode(stage(stage.update->indices), check);
  forEachNode(stage.update->value, check);
}

void collectLoads(const Expr& expr, std::vector<Expr>& loads) {
  if (expr->op == Op::Load) {
    loads.push_back(expr);
  }
  for (const Expr& arg : expr->args) {
    if (!arg->isIndex) {
      collectLoads(arg, loads);
    }
  }
}

}  // namespace

TensorType Stage::type() const {
  if (scatter) {
    return {body->type, scatter->shape};
  }
  Shape shape(axes.size());
  std::ranges::transform(axes, shape.begin(), &Axis::extent);
  return {body->type, std::move(shape)};
}

std::vector<Axis> Stage::allAxes() const {
  std::vector<Axis> all = axes;
  all.insert(all.end(), reduceAxes.begin(), reduceAxes.end());
  return all;
}

const Stage* Kernel::findStage(std::string_view name) const {
  const auto found = std::ranges::find(stages, name, &Stage::name);
  return found == stages.end() ? nullptr : &*found;
}

const Parameter* Kernel::findParameter(std::string_view name) const {
  const auto found = std::ranges::find(parameters, name, &Parameter::name);
  return found == parameters.end() ? nullptr : &*found;
}

TensorType Kernel::typeOf(std::string_view tensor) const {
  if (const Parameter* parameter = findParameter(tensor)) {
    return parameter->type;
  }
  if (const Stage* stage = findStage(tensor)) {
    return stage->type();
  }
  throw UserError("there is no tensor '{}'", tensor);
}

std::vector<const Stage*> Kernel::readersOf(std::string_view tensor) const {
  std::vector<const Stage*> readers;
  for (const Stage& stage : stages) {
    const bool updateReads =
        stage.update && tensor != stage.name &&
        (loadsFrom(stage.update->value, tensor) || loadsFrom(stage(stage.update->indices), tensor));
    if (updateReads || loadsFrom(stage.body, tensor)) {
      readers.push_back(&stage);
    }
  }
  return readers;
}

Precision Kernel::precision() const {
  return std::ranges::max_element(stages, {}, &Stage::precision)->precision;
}

std::string Kernel::freshName(const std::string& stem) const {
  std::string name = stem;
  for (int number = 2; findStage(name) != nullptr || findParameter(name) != nullptr; ++number) {
    name = stem + std::to_string(number);
  }
  return name;
}

std::vector<Expr> indicesOf(const std::vector<Axis>& axes) {
  std::vector<Expr> indices(axes.size());
  std::ranges::transform(axes, indices.begin(), &Axis::index);
  return indices;
}

double pointCount(const std::vector<Axis>& axes) {
  double count = 1;
  for (const Axis& axis : axes) {
    count *= static_cast<double>(typicalExtent(axis.extent));
  }
  return count;
}

std::vector<Expr> loadsOf(const Expr& expr) {
  std::vector<Expr> loads;
  collectLoads(expr, loads);
  return loads;
}

std::vector<Expr> loadsOf(const Stage& stage) {
  std::vector<Expr> loads = loadsOf(stage.body);
  if (stage.update) {
    for (const Expr& index : stage.update->indices) {
      collectLoads(index, loads);
    }
    collectLoads(stage.update->value, loads);
  }
  return loads;
}

Expr identityOf(Reducer reducer, DType type) {
  if (reducer == Reducer::Sum || reducer == Reducer::Product) {
    return constant(type, reducer == Reducer::Sum ? 0.0 : 1.0);
  }
  return constant(type, reducer == Reducer::Max ? lowestOf(type) : highestOf(type));
}

Op combinerOf(Reducer reducer) {
  if (reducer == Reducer::Sum || reducer == Reducer::Product) {
    return reducer == Reducer::Sum ? Op::Add : Op::Mul;
  }
  return reducer == Reducer::Max ? Op::Max : Op::Min;
}

VariableBounds axisBounds(const Stage& stage) {
  VariableBounds bounds;
  for (const Axis& axis : stage.allAxes()) {
    // Where the axis has a point at all, max(n, 0) is n.
    const bool isClamped = axis.extent->op == Op::Max && axis.extent[1] == 0;
    bounds.bindRange(axis.name, 0, isClamped ? axis.extent[0] : axis.extent);
  }
  return bounds;
}

bool readsElementwise(const Stage& reader, const Stage& producer) {
  if (reader.isReduction() || reader.scatter || reader.type().shape != producer.type().shape) {
    return false;
  }
  const VariableBounds bounds = axisBounds(reader);
  const Expr own = simplify(producer(indicesOf(reader.axes)), bounds);
  return std::ranges::all_of(loadsOf(reader.body), [&](const Expr& load) {
    return load->name != producer.name || simplify(load, bounds) == own;
  });
}

void dropUnreadStages(Kernel& kernel, const std::string& kept) {
  std::set<std::string> needed{kernel.output().name, kept};
  for (auto stage = kernel.stages.rbegin(); stage != kernel.stages.rend(); ++stage) {
    if (needed.contains(stage->name)) {
      std::ranges::for_each(loadsOf(stage->body), [&](const Expr& load) { needed.insert(load->name); });
    }
  }
  std::erase_if(kernel.stages, [&](const Stage& stage) { return !needed.contains(stage.name); });
}

void verify(const Kernel& kernel) {
  if (kernel.stages.empty()) {
    throw UserError("a kernel needs at least one stage");
  }
  std::set<std::string> tensors;
  for (const Parameter& parameter : kernel.parameters) {
    claimName(tensors, parameter.name);
    std::ranges::for_each(parameter.type.shape, verifyExtent);
    if (parameter.isWeight && hasSymbols(parameter.type.shape)) {
      throw UserError("the weight '{}' must have a fixed shape", parameter.name);
    }
  }
  for (const Stage& stage : kernel.stages) {
    verifyStage(kernel, stage, tensors);
    claimName(tensors, stage.name);
  }
}

}  // namespace hone

#include "kernel/evaluate.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <unordered_map>

#include "expr/text.h"
#include "expr/traverse.h"
#include "support/arithmetic.h"
#include "support/error.h"

namespace hone {
namespace {

struct Source;

// An expression with its names resolved, so that evaluating it looks nothing up.
struct Resolved {
  const ExprNode* node = nullptr;
  const int64_t* variable = nullptr;
  Source* source = nullptr;
  std::vector<Resolved> args;
};

// A parameter or a stage, as loads see it.
struct Source {
  std::string name;
  std::vector<int64_t> extents;
  Tensor values;  // Unset for a stage that is computed on demand.
  const Stage* stage = nullptr;
  Resolved body;
  std::vector<int64_t> point;        // The axes' values, then the reduction axes'.
  std::vector<int64_t> axisExtents;  // Likewise.
  std::unordered_map<int64_t, Scalar> reduced;
  // A long reduction reads one element of a statistic, such as a mean, for each of its terms.
  int64_t latest = -1;
  Scalar latestValue;
};

Scalar valueOf(const Resolved& expr);

// Calls `visit` with positions [first, last) of the source's point set to each of their values.
template <typename Visit>
void forEachPoint(Source& source, size_t first, size_t last, const Visit& visit) {
  if (first == last) {
    visit();
    return;
  }
  for (source.point[first] = 0; source.point[first] < source.axisExtents[first]; ++source.point[first]) {
    forEachPoint(source, first + 1, last, visit);
  }
}

Scalar valueAtPoint(Source& source) {
  const Stage& stage = *source.stage;
  if (!stage.isReduction()) {
    return valueOf(source.body);
  }
  const DType type = stage.body->type;
  const DType wide = isFloat(type) ? DType::Float64 : type;
  Scalar total = identityOf(stage.reducer, type)->value;
  forEachPoint(source, stage.axes.size(), source.point.size(),
               [&] { total = applyOp(combinerOf(stage.reducer), wide, total, valueOf(source.body)); });
  return convert(total, wide, type);
}

Scalar elementOf(Source& source, int64_t flat) {
  if (source.values) {
    return source.values.at(flat);
  }
  if (flat == source.latest) {
    return source.latestValue;
  }
  if (const auto known = source.reduced.find(flat); known != source.reduced.end()) {
    return known->second;
  }
  int64_t rest = flat;
  for (size_t axis = source.extents.size(); axis-- > 0; rest /= source.extents[axis]) {
    source.point[axis] = rest % source.extents[axis];
  }
  const Scalar value = valueAtPoint(source);
  if (source.stage->isReduction()) {
    source.reduced.emplace(flat, value);
  }
  source.latest = flat;
  return source.latestValue = value;
}

int64_t flatPosition(const Source& source, const std::vector<Resolved>& indices) {
  int64_t flat = 0;
  for (size_t axis = 0; axis < indices.size(); ++axis) {
    const int64_t index = valueOf(indices[axis]).integer;
    if (index < 0 || index >= source.extents[axis]) {
      throw UserError("index {} is outside dimension {} of '{}', whose shape is {}", index, axis, source.name,
                      toText(shapeOf(source.extents)));
    }
    flat = flat * source.extents[axis] + index;
  }
  return flat;
}

Scalar valueOf(const Resolved& expr) {
  const ExprNode& node = *expr.node;
  switch (node.op) {
    case Op::Const:
      return node.value;
    case Op::Var:
      return {.integer = *expr.variable};
    case Op::Load:
      return elementOf(*expr.source, flatPosition(*expr.source, expr.args));
    case Op::Cast:
      return convert(valueOf(expr.args[0]), node.args[0]->type, node.type);
    case Op::Select:
      return valueOf(expr.args[valueOf(expr.args[0]).integer != 0 ? 1 : 2]);
    default:
      return applyOp(node.op, node.args[0]->type, valueOf(expr.args[0]),
                     isBinary(node.op) ? valueOf(expr.args[1]) : Scalar{});
  }
}

bool isAffine(const Expr& index) {
  return !anyNode(index, [](const Expr& part) {
    const bool scales = part->op == Op::Mul && (part[0]->op == Op::Const || part[1]->op == Op::Const);
    return !scales && part->op != Op::Add && part->op != Op::Sub && part->op != Op::Var &&
           part->op != Op::Const;
  });
}

bool isStrided(const Resolved& read) {
  return read.node->op == Op::Load && read.source->values && std::ranges::all_of(read.node->args, isAffine);
}

// The first element and the stride of such a read, as `index` goes from 0 to `length` - 1.
std::pair<int64_t, int64_t> lineOf(const Resolved& read, int64_t& index, int64_t length) {
  index = length - 1;
  const int64_t last = flatPosition(*read.source, read.args);
  index = 0;
  const int64_t first = flatPosition(*read.source, read.args);
  return {first, (last - first) / std::max<int64_t>(length - 1, 1)};
}

// As valueAtPoint. Folding a product of constants would otherwise take seconds.
Scalar productAtPoint(Source& source) {
  const Resolved& left = source.body.args[0];
  const Resolved& right = source.body.args[1];
  const int64_t length = source.axisExtents.back();
  double total = 0;
  forEachPoint(source, source.extents.size(), source.point.size() - 1, [&] {
    const auto [a, aStride] = lineOf(left, source.point.back(), length);
    const auto [b, bStride] = lineOf(right, source.point.back(), length);
    const auto* as = reinterpret_cast<const float*>(left.source->values.data());
    const auto* bs = reinterpret_cast<const float*>(right.source->values.data());
    for (int64_t i = 0; i < length; ++i) {
      total += as[a + i * aStride] * bs[b + i * bStride];
    }
  });
  return convert({.real = total}, DType::Float64, DType::Float32);
}

bool isStridedProduct(const Source& source) {
  const Stage& stage = *source.stage;
  return stage.reducer == Reducer::Sum && !stage.reduceAxes.empty() && source.axisExtents.back() > 0 &&
         stage.body->op == Op::Mul && stage.body->type == DType::Float32 &&
         std::ranges::all_of(source.body.args, isStrided);
}

// A transposition or a slice, as of a large weight, is copied a whole line at a time. Returns whether it was
// one.
bool copyByLines(Source& source, const Tensor& values) {
  if (!isStrided(source.body) || source.stage->isReduction() || source.stage->scatter ||
      source.extents.empty() || values.bytes().empty()) {
    return false;
  }
  const Source& from = *source.body.source;
  const auto along = std::ranges::max_element(source.extents) - source.extents.begin();
  const int64_t length = std::exchange(source.axisExtents[along], 1);
  const int64_t step = product(std::span(source.extents).subspan(along + 1));
  const int64_t bytes = byteSize(source.stage->body->type);
  int64_t line = 0;
  forEachPoint(source, 0, source.extents.size(), [&] {
    const auto [first, stride] = lineOf(source.body, source.point[along], length);
    const int64_t start = line / step * step * length + line % step;
    for (int64_t i = 0; i < length; ++i) {
      std::memcpy(values.data() + (start + i * step) * bytes,
                  from.values.data() + (first + i * stride) * bytes, bytes);
    }
    ++line;
  });
  source.axisExtents[along] = length;
  return true;
}

class Evaluator {
 public:
  Evaluator(const Kernel& kernel, std::span<const Tensor> arguments) {
    expect(arguments.size() == kernel.parameters.size(), "there is an argument for each parameter");
    for (size_t i = 0; i < arguments.size(); ++i) {
      const Parameter& parameter = kernel.parameters[i];
      expect(arguments[i].type() == parameter.type, "an argument has its parameter's type");
      sources_[parameter.name] = {
          .name = parameter.name, .extents = parameter.type.extents(), .values = arguments[i]};
    }
    for (const Stage& stage : kernel.stages) {
      Source& source =
          sources_[stage.name] = {.name = stage.name, .extents = stage.type().extents(), .stage = &stage};
      for (const Axis& axis : stage.allAxes()) {
        source.axisExtents.push_back(fixedExtent(axis.extent));
      }
      source.point.resize(source.axisExtents.size());
      source.body = resolve(stage.body, source);
    }
  }

  Source& sourceOf(const Stage& stage) { return sources_.at(stage.name); }

  Tensor computeWhole(const Stage& stage) {
    Source& source = sourceOf(stage);
    const Tensor values(stage.type());
    const Scatter scatter = stage.scatter.value_or(Scatter{{}, indicesOf(stage.axes), boolean(true)});
    const Expr destination = stage(scatter.indices);
    const Resolved position = resolve(destination, source);
    const Resolved guard = resolve(scatter.guard, source);
    const bool isProduct = isStridedProduct(source);
    if (!copyByLines(source, values)) {
      forEachPoint(source, 0, stage.axes.size(), [&] {
        if (valueOf(guard).integer != 0) {
          writeScalar(values.data(), stage.body->type, flatPosition(source, position.args),
                      isProduct ? productAtPoint(source) : valueAtPoint(source));
        }
      });
    }
    source.values = values;
    if (stage.update) {
      applyUpdate(stage, source);
    }
    return values;
  }

 private:
  void applyUpdate(const Stage& stage, const Source& updated) {
    const Stage steps{.axes = stage.update->axes, .body = stage.update->value};
    Source walker{.stage = &steps, .axisExtents = steps.type().extents()};
    walker.point.resize(steps.axes.size());
    const Expr destination = stage(stage.update->indices);
    const Resolved position = resolve(destination, walker);
    const Resolved value = resolve(steps.body, walker);
    forEachPoint(walker, 0, steps.axes.size(), [&] {
      writeScalar(updated.values.data(), stage.body->type, flatPosition(updated, position.args),
                  valueOf(value));
    });
  }

  Resolved resolve(const Expr& expr, Source& owner) {
    Resolved resolved{.node = expr.node()};
    if (expr->op == Op::Var) {
      const std::vector<Axis> axes = owner.stage->allAxes();
      resolved.variable = &owner.point.at(std::ranges::find(axes, expr->name, &Axis::name) - axes.begin());
    } else if (expr->op == Op::Load) {
      resolved.source = &sources_.at(expr->name);
    }
    for (const Expr& arg : expr->args) {
      resolved.args.push_back(resolve(arg, owner));
    }
    return resolved;
  }

  std::map<std::string, Source> sources_;
};

}  // namespace

Tensor evaluate(const Kernel& kernel, std::span<const Tensor> arguments) {
  Evaluator evaluator(kernel, arguments);
  Tensor last;
  for (const Stage& stage : kernel.stages) {
    last = evaluator.computeWhole(stage);
  }
  return last;
}

Tensor evaluateAt(const Kernel& kernel, std::span<const Tensor> arguments, std::span<const int64_t> points) {
  Evaluator evaluator(kernel, arguments);
  const Stage& output = kernel.output();
  if (output.scatter || output.update) {
    evaluator.computeWhole(output);  // Nothing leads back from an element to the point that writes it.
  }
  Tensor values({output.body->type, {points.size()}});
  for (size_t i = 0; i < points.size(); ++i) {
    writeScalar(values.data(), output.body->type, static_cast<int64_t>(i),
                elementOf(evaluator.sourceOf(output), points[i]));
  }
  return values;
}

}  // namespace hone

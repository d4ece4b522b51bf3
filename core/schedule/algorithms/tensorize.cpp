#include "schedule/algorithms/tensorize.h"

#include <fmt/core.h>

#include <algorithm>

#include "expr/linear.h"
#include "expr/simplify.h"
#include "expr/traverse.h"
#include "schedule/state.h"
#include "support/arithmetic.h"

namespace hone {
namespace {

constexpr int64_t kSevenBitLimit = 64;
constexpr int64_t kSignBits = 0x80808080;

int64_t termsOf(Op dot) { return dot == Op::DotShorts ? 2 : 4; }

bool isClamp(const Expr& expr) {
  return expr->op == Op::Max && expr[1].asInteger() && expr[0]->op == Op::Min && expr[0][1].asInteger();
}

// The dimensions of the data that follow the axis.
std::vector<size_t> dimensionsAlong(const Expr& data, const std::string& axis) {
  std::vector<size_t> found;
  for (size_t dimension = 0; dimension < data->args.size(); ++dimension) {
    if (usesVariable(data[dimension], axis)) {
      found.push_back(dimension);
    }
  }
  return found;
}

// Parts that are all chosen by one condition, as in padding, are chosen together.
Expr joined(std::span<const Expr> parts) {
  if (parts.size() == 1) {
    return parts[0];
  }
  const Expr low = joined(parts.first(parts.size() / 2));
  const Expr high = joined(parts.last(parts.size() / 2));
  if (low->op == Op::Select && high->op == Op::Select && low[0] == high[0]) {
    return select(low[0], binary(Op::Join, low[1], high[1]), binary(Op::Join, low[2], high[2]));
  }
  return binary(Op::Join, low, high);
}

Expr castWithin(DType type, const Expr& value) {
  return value->op == Op::Select ? select(value[0], cast(type, value[1]), cast(type, value[2]))
                                 : cast(type, value);
}

// Each word holds `terms` neighbours along `axes[along]`, and zeros past the end of that.
Stage wordsStage(std::string name, std::vector<Axis> axes, size_t along, int64_t terms, DType part,
                 const Expr& value) {
  const Axis whole = axes[along];
  axes[along].extent = simplify(floorDiv(whole.extent + (terms - 1), terms));
  Stage stage{std::move(name), std::move(axes)};
  const VariableBounds bounds = axisBounds(stage);
  std::vector<Expr> parts;
  for (int64_t term = 0; term < terms; ++term) {
    const Expr index = whole.index() * terms + term;
    const Expr element = castWithin(part, substitute(value, {{whole.name, index}}));
    parts.push_back(simplify(select(less(index, whole.extent), element, 0), bounds));
  }
  stage.body = joined(parts);
  return stage;
}

class Tensorizer {
 public:
  Tensorizer(const Kernel& kernel, const IntegerProduct& product, Op dot, const std::string& axis)
      : kernel_(kernel), product_(product), sum_(*product.stage), dot_(dot), axis_(axis) {
    std::ranges::copy_if(sum_.allAxes(), std::back_inserter(weightAxes_),
                         [&](const Axis& each) { return usesVariable(product.weight, each.name); });
  }

  Kernel rewrite() && {
    const Expr data = axis_.empty() ? cast(DType::UInt32, product_.data) : addDataWords();
    sum_.body = binary(dot_, data, addWeightWords());
    for (Axis& axis : sum_.reduceAxes) {
      axis.extent = axis.name == axis_ ? simplify(floorDiv(axis.extent + (termsOf(dot_) - 1), termsOf(dot_)))
                                       : axis.extent;
    }
    *placeOfSum() = sum_;
    if (dot_ == Op::DotSignedBytes) {
      addCorrection();
    }
    return std::move(kernel_);
  }

 private:
  std::vector<Stage>::iterator placeOfSum() {
    return std::ranges::find(kernel_.stages, sum_.name, &Stage::name);
  }
  const Stage& addBeforeSum(Stage stage) { return *kernel_.stages.insert(placeOfSum(), std::move(stage)); }

  Expr addDataWords() {
    const Expr& read = product_.data;
    const size_t along = dimensionsAlong(read, axis_)[0];
    const Shape shape = kernel_.typeOf(read->name).shape;
    const Stage* source = kernel_.findStage(read->name);
    std::vector<Axis> axes;
    for (const Expr& extent : shape) {
      axes.push_back(
          {source != nullptr ? source->axes[axes.size()].name : fmt::format("d{}", axes.size()), extent});
    }
    // Arithmetic is better done on whole vectors of its own, unless the axis is shorter than a word.
    const bool absorbs = source != nullptr && !source->isReduction() &&
                         (shape[along].asInteger().value_or(INT64_MAX) <= 4 ||
                          !anyNode(source->body, [](const Expr& node) { return isFloat(node->type); }));
    Stage words = wordsStage(kernel_.freshName(read->name + "_words"), axes, along, termsOf(dot_),
                             dot_ == Op::DotShorts ? DType::UInt16 : DType::UInt8,
                             absorbs ? source->body : load(read->name, read->type, indicesOf(axes)));
    if (dot_ == Op::DotSignedBytes) {
      words.body = binary(Op::BitXor, words.body, kSignBits);
    }
    std::vector<Expr> indices = read->args;
    indices[along] = simplify(
        floorDiv(substitute(read[along], {{axis_, variable(axis_) * termsOf(dot_)}}), termsOf(dot_)));
    return addBeforeSum(std::move(words))(indices);
  }

  Expr addWeightWords() {
    const Expr& weight = product_.weight;
    const std::string name = kernel_.freshName(loadsOf(weight)[0]->name + "_words");
    if (axis_.empty()) {
      return addBeforeSum({name, weightAxes_, cast(DType::UInt32, cast(DType::UInt16, weight))})(
          indicesOf(weightAxes_));
    }
    const size_t along = std::ranges::find(weightAxes_, axis_, &Axis::name) - weightAxes_.begin();
    const Expr words =
        addBeforeSum(wordsStage(name, weightAxes_, along, termsOf(dot_),
                                unsignedOfSize(byteSize(weight->type)), weight))(indicesOf(weightAxes_));
    return words->type == DType::UInt16 ? unary(Op::WidenBytes, words) : words;
  }

  // Flipping the data's sign bits took 128 from each, which 128 times the weights' sum puts back.
  void addCorrection() {
    std::vector<Axis> axes = sum_.axes;
    std::erase_if(axes, [&](const Axis& axis) { return !usesVariable(product_.weight, axis.name); });
    const Expr lost =
        addBeforeSum({kernel_.freshName(sum_.name + "_lost"), axes, cast(DType::Int32, product_.weight) * 128,
                      Reducer::Sum, product_.stage->reduceAxes})(indicesOf(axes));
    const Stage corrected{kernel_.freshName(sum_.name + "_corrected"), sum_.axes,
                          sum_(indicesOf(sum_.axes)) + lost};
    for (Stage& reader : kernel_.stages) {
      reader.body =
          replaceLoads(reader.body, sum_.name, [&](const Expr& read) { return corrected(read->args); });
    }
    kernel_.stages.insert(placeOfSum() + 1, corrected);
  }

  Kernel kernel_;
  const IntegerProduct& product_;
  Stage sum_;
  Op dot_;
  const std::string& axis_;
  std::vector<Axis> weightAxes_;
};

}  // namespace

std::optional<IntegerProduct> matchIntegerProduct(const Kernel& kernel, const Stage& stage) {
  const Expr& body = stage.body;
  if (stage.reducer != Reducer::Sum || stage.scatter || body->type != DType::Int32 || body->op != Op::Mul ||
      body[0]->op != Op::Cast || body[1]->op != Op::Cast) {
    return std::nullopt;
  }
  IntegerProduct product{&stage, body[0][0], body[1][0]};
  const Expr& weight = product.weight;
  const Expr& read = isClamp(weight) ? weight[0][0] : weight;
  const auto isPlainLoad = [](const Expr& each) { return each->op == Op::Load && loadsOf(each).size() == 1; };
  if (!isPlainLoad(product.data) || product.data->type != DType::UInt8 || !isPlainLoad(read) ||
      (read->type != DType::Int8 && read->type != DType::Int16) ||
      !compileTimeTensors(kernel).contains(read->name)) {
    return std::nullopt;
  }
  const auto isSmall = [](const Expr& bound) {
    return std::abs(bound.asInteger().value_or(0)) <= kSevenBitLimit;
  };
  product.fitsSevenBits = isClamp(weight) && isSmall(weight[1]) && isSmall(weight[0][1]);
  return product;
}

std::string obstacleTo(const IntegerProduct& product, Op dot, const std::string& axis) {
  if (dot == Op::DotBFloats) {
    return "it multiplies floats";
  }
  if (dot != Op::DotShorts && (product.weight->type != DType::Int8 || axis.empty())) {
    return fmt::format("only {} takes i16 weights, or no axis", spellingOf(Op::DotShorts));
  }
  if (dot == Op::DotBytesSaturating && !product.fitsSevenBits) {
    return fmt::format("it could saturate, as the weights are not clamped to {} and -{}", kSevenBitLimit,
                       kSevenBitLimit);
  }
  if (axis.empty()) {
    return {};
  }
  const std::vector<size_t> dimensions = dimensionsAlong(product.data, axis);
  if (std::ranges::count(product.stage->reduceAxes, axis, &Axis::name) == 0 || dimensions.size() != 1 ||
      !usesVariable(product.weight, axis) || !product.data[dimensions[0]]->isIndex) {
    return fmt::format(
        "'{}' must be an axis of the sum that the weights and one dimension of the data follow", axis);
  }
  const Linear start = linearize(product.data[dimensions[0]] - variable(axis));
  const bool isAligned =
      start.constant % termsOf(dot) == 0 && std::ranges::all_of(start.terms, [&](const Term& term) {
        return term.coefficient % termsOf(dot) == 0 && !usesVariable(term.atom, axis);
      });
  return isAligned ? ""
                   : fmt::format("along '{}', the data must be neighbours that start at a multiple of {}",
                                 axis, termsOf(dot));
}

Kernel tensorized(const Kernel& kernel, const IntegerProduct& product, Op dot, const std::string& axis) {
  return Tensorizer(kernel, product, dot, axis).rewrite();
}

bool onlyJoinsBytes(const Stage& stage) {
  const auto isJoinOrLoad = [](const Expr& node) {
    return node->op == Op::Join || node->op == Op::Load || node->isIndex;
  };
  return stage.body->op == Op::Join && !anyNode(stage.body, std::not_fn(isJoinOrLoad)) &&
         std::ranges::all_of(loadsOf(stage.body), [&](const Expr& read) {
           return usesVariable(read->args.back(), stage.axes.back().name);
         });
}

}  // namespace hone

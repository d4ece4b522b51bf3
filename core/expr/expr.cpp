#include "expr/expr.h"

#include <algorithm>
#include <array>
#include <bit>

#include "support/error.h"
#include "support/hash.h"

namespace hone {
namespace {

constexpr int64_t kLargestIndex = int64_t{1} << 40;
constexpr int64_t kSharedIndices = 1024;

bool isIndexArithmetic(const ExprNode& node) {
  if (node.type != DType::Int64 || node.lanes != 1) {
    return false;
  }
  if (node.op == Op::Const) {
    return node.value.integer > -kLargestIndex && node.value.integer < kLargestIndex;
  }
  return node.op != Op::Load && !isBitwise(node.op) &&
         std::ranges::all_of(node.args, [](const Expr& arg) { return arg->isIndex; });
}

Expr make(ExprNode&& node) {
  uint64_t hash =
      static_cast<uint64_t>(node.op) << 24 | static_cast<uint64_t>(onnxCodeOf(node.type)) << 16 | node.lanes;
  hash = hashCombine(hashText(node.name), hash);
  hash = hashCombine(hash, node.value.integer ^ std::bit_cast<int64_t>(node.value.real));
  for (const Expr& arg : node.args) {
    hash = hashCombine(hash, arg->hash);
    node.height = std::max(node.height, arg->height + 1);
  }
  node.hash = hash;
  node.isIndex = isIndexArithmetic(node);
  return Expr(std::make_shared<const ExprNode>(std::move(node)));
}

bool isConstant(const Expr& expr) { return expr->op == Op::Const; }

void matchTypes(Expr& a, Expr& b) {
  const auto adapts = [](const Expr& literal, DType other) {
    return isConstant(literal) &&
           (literal->type == DType::Int64 || (literal->type == DType::Float32 && isFloat(other)));
  };
  if (a->type == b->type) {
    return;
  }
  if (adapts(b, a->type)) {
    b = cast(a->type, b);
  } else if (adapts(a, b->type)) {
    a = cast(b->type, a);
  } else {
    throw InternalError("the operands' types differ: {} and {}", nameOf(a->type), nameOf(b->type));
  }
}

void checkDefined(Op op, DType type) {
  const bool logical = op == Op::And || op == Op::Or || op == Op::Not;
  const bool ordering = op == Op::Min || op == Op::Max || isComparison(op);
  const bool needsFloat = op == Op::Pow || op == Op::ToBits || op >= Op::Sqrt;
  const bool needsInteger = op == Op::FloorDiv || op == Op::FloorMod || isBitwise(op);
  const bool lacksFloat = op == Op::FromBits && (!isUnsigned(type) || byteSize(type) == 1);
  const bool isMispacked = op == Op::Join         ? !isUnsigned(type) || type == DType::UInt64
                           : op == Op::WidenBytes ? type != DType::UInt16
                                                  : isDot(op) && type != DType::UInt32;
  if (lacksFloat || isMispacked || (!ordering && logical != (type == DType::Bool)) ||
      (isFloat(type) ? needsInteger : needsFloat)) {
    throw InternalError("'{}' is not defined on {}", spellingOf(op), nameOf(type));
  }
}

// The result of an integer or bool operation that one constant operand decides; null otherwise.
Expr foldIdentity(Op op, const Expr& a, const Expr& b) {
  const auto left = a.asInteger();
  const auto right = b.asInteger();
  const auto byNeutral = [&](int64_t neutral) { return left == neutral ? b : right == neutral ? a : Expr(); };
  const auto byAbsorbing = [&](int64_t absorbing) {
    return left == absorbing ? a : right == absorbing ? b : byNeutral(1 - absorbing);
  };
  switch (op) {
    case Op::Add:
      return byNeutral(0);
    case Op::Sub:
      return right == 0 ? a : Expr();
    case Op::Mul:
    case Op::And:
      return byAbsorbing(0);
    case Op::Or:
      return byAbsorbing(1);
    case Op::Div:
    case Op::FloorDiv:
      return right == 1 ? a : Expr();
    case Op::Rem:
    case Op::FloorMod:
      return right == 1 ? constant(a->type, Scalar{}) : Expr();
    default:
      return {};
  }
}

}  // namespace

Expr Expr::index(int64_t value) { return constant(DType::Int64, Scalar{.integer = value}); }

bool Expr::operator==(const Expr& other) const {
  if (node_ == other.node_) {
    return true;
  }
  if (!node_ || !other.node_) {
    return false;
  }
  const ExprNode& a = *node_;
  const ExprNode& b = *other.node_;
  return a.hash == b.hash && a.op == b.op && a.type == b.type && a.lanes == b.lanes && a.name == b.name &&
         a.value.integer == b.value.integer &&
         std::bit_cast<int64_t>(a.value.real) == std::bit_cast<int64_t>(b.value.real) && a.args == b.args;
}

std::optional<int64_t> Expr::asInteger() const {
  return node_->op == Op::Const && !isFloat(node_->type) ? std::optional(node_->value.integer) : std::nullopt;
}

Expr constant(DType type, Scalar value) {
  if (type != DType::Int64 || value.integer < 0 || value.integer >= kSharedIndices || value.real != 0) {
    return make({.op = Op::Const, .type = type, .value = value});
  }
  // Small indices are most of all nodes. They live for ever, so their copies need no counting.
  static const auto* const kIndices = [] {
    auto* indices = new std::array<Expr, kSharedIndices>;
    for (int64_t i = 0; i < kSharedIndices; ++i) {
      (*indices)[i] = make({.value = {.integer = i}});
    }
    return indices;
  }();
  return Expr(std::shared_ptr<const ExprNode>(std::shared_ptr<void>(), (*kIndices)[value.integer].node()));
}

Expr constant(DType type, double value) {
  return constant(type, convert({.real = value}, DType::Float64, type));
}

Expr variable(std::string name) { return make({.op = Op::Var, .name = std::move(name)}); }

Expr load(std::string tensor, DType type, std::vector<Expr> indices) {
  int lanes = 1;
  for (const Expr& index : indices) {
    if (index->type != DType::Int64) {
      throw InternalError("an index of '{}' is {}, not i64", tensor, nameOf(index->type));
    }
    lanes = std::max(lanes, index->lanes);
  }
  return make(
      {.op = Op::Load, .type = type, .lanes = lanes, .name = std::move(tensor), .args = std::move(indices)});
}

Expr cast(DType type, const Expr& value) {
  if (value->type == type) {
    return value;
  }
  if (isConstant(value)) {
    return constant(type, convert(value->value, value->type, type));
  }
  return make({.op = Op::Cast, .type = type, .lanes = value->lanes, .args = {value}});
}

Expr select(const Expr& condition, Expr then, Expr otherwise) {
  if (condition->type != DType::Bool) {
    throw InternalError("a condition is {}, not bool", nameOf(condition->type));
  }
  matchTypes(then, otherwise);
  const int lanes = std::max({condition->lanes, then->lanes, otherwise->lanes});
  then = broadcast(then, lanes);
  otherwise = broadcast(otherwise, lanes);
  if (const auto known = condition.asInteger()) {
    return *known != 0 ? then : otherwise;
  }
  return make({.op = Op::Select, .type = then->type, .lanes = lanes, .args = {condition, then, otherwise}});
}

Expr ramp(const Expr& base, const Expr& stride, int lanes) {
  return lanes == 1 ? base : make({.op = Op::Ramp, .lanes = lanes, .args = {base, stride}});
}

Expr broadcast(const Expr& value, int lanes) {
  if (value->lanes == lanes) {
    return value;
  }
  expect(value->lanes == 1, "vectors have the same length");
  return make({.op = Op::Broadcast, .type = value->type, .lanes = lanes, .args = {value}});
}

Expr unary(Op op, const Expr& operand) {
  checkDefined(op, operand->type);
  if (op == Op::ToBits && operand->op == Op::FromBits) {
    return operand[0];
  }
  const DType type = resultTypeOf(op, operand->type);
  if (isConstant(operand)) {
    return constant(type, applyOp(op, operand->type, operand->value));
  }
  return make({.op = op, .type = type, .lanes = operand->lanes, .args = {operand}});
}

Expr binary(Op op, Expr a, Expr b) {
  matchTypes(a, b);
  checkDefined(op, a->type);
  const DType type = resultTypeOf(op, a->type);
  if (isConstant(a) && isConstant(b)) {
    return constant(type, applyOp(op, a->type, a->value, b->value));
  }
  const int lanes = std::max(a->lanes, b->lanes);
  if (const Expr folded = foldIdentity(op, a, b)) {
    return broadcast(folded, lanes);
  }
  std::vector<Expr> args;
  args.reserve(2);
  for (Expr* operand : {&a, &b}) {
    args.push_back((*operand)->lanes == lanes ? std::move(*operand) : broadcast(*operand, lanes));
  }
  return make({.op = op, .type = type, .lanes = lanes, .args = std::move(args)});
}

Expr withArgs(const Expr& expr, std::vector<Expr> args) {
  if (std::ranges::equal(args, expr->args, &Expr::isSameNode)) {
    return expr;
  }
  switch (expr->op) {
    case Op::Load:
      return load(expr->name, expr->type, std::move(args));
    case Op::Cast:
      return cast(expr->type, args[0]);
    case Op::Select:
      return select(args[0], args[1], args[2]);
    case Op::Ramp:
      return ramp(args[0], args[1], expr->lanes);
    case Op::Broadcast:
      return broadcast(args[0], expr->lanes);
    default:
      return isUnary(expr->op) ? unary(expr->op, args[0])
                               : binary(expr->op, std::move(args[0]), std::move(args[1]));
  }
}

Shape shapeOf(const std::vector<int64_t>& extents) { return {extents.begin(), extents.end()}; }

int64_t fixedExtent(const Expr& dimension) {
  expect(isConstant(dimension), "a dimension is a constant");
  return dimension->value.integer;
}

std::vector<int64_t> fixedExtents(const Shape& shape) {
  std::vector<int64_t> extents(shape.size());
  std::ranges::transform(shape, extents.begin(), fixedExtent);
  return extents;
}

Expr flatIndex(const std::vector<Expr>& indices, const Shape& shape) {
  Expr flat = 0;
  for (size_t i = 0; i < indices.size(); ++i) {
    flat = flat * shape[i] + indices[i];
  }
  return flat;
}

}  // namespace hone

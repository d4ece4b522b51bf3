#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "expr/scalar.h"

namespace hone {

struct ExprNode;

// An immutable scalar or vector expression. Copies share their nodes.
class Expr {
 public:
  Expr() = default;
  // An i64 constant. Beside an operand of another type, a constant takes that type: `x * 2`, `max(x, 0)`.
  template <std::integral Integer>
  Expr(Integer value) : Expr(index(static_cast<int64_t>(value))) {}  // NOLINT(google-explicit-constructor)
  explicit Expr(std::shared_ptr<const ExprNode> node) : node_(std::move(node)) {}

  explicit operator bool() const { return node_ != nullptr; }
  const ExprNode* operator->() const { return node_.get(); }
  const ExprNode* node() const { return node_.get(); }
  const Expr& operator[](size_t operand) const;
  bool isSameNode(const Expr& other) const { return node_ == other.node_; }
  bool operator==(const Expr& other) const;  // Structural.

  std::optional<int64_t> asInteger() const;  // The value of an integer or bool constant.

 private:
  static Expr index(int64_t value);
  std::shared_ptr<const ExprNode> node_;
};

struct ExprNode {
  Op op = Op::Const;
  DType type = DType::Int64;
  int lanes = 1;
  Scalar value;      // Const
  std::string name;  // Var, Load
  std::vector<Expr> args;
  uint64_t hash = 0;
  int height = 1;
  // Scalar i64 arithmetic on variables and modest constants alone. It cannot overflow, so it obeys algebra.
  bool isIndex = false;
};

inline const Expr& Expr::operator[](size_t operand) const { return node_->args[operand]; }

struct ExprHash {
  size_t operator()(const Expr& expr) const { return expr->hash; }
};

// The builders fold constants and the identities that are exact (x + 0 and x * 1 on integers, a known
// condition), and broadcast a scalar beside a vector.
Expr constant(DType type, Scalar value);
Expr constant(DType type, double value);
Expr variable(std::string name);
Expr load(std::string tensor, DType type, std::vector<Expr> indices);
Expr cast(DType type, const Expr& value);
Expr select(const Expr& condition, Expr then, Expr otherwise);
Expr ramp(const Expr& base, const Expr& stride, int lanes);
Expr broadcast(const Expr& value, int lanes);
Expr unary(Op op, const Expr& operand);
Expr binary(Op op, Expr a, Expr b);
// `expr` with other operands; the same node if none changed.
Expr withArgs(const Expr& expr, std::vector<Expr> args);

inline Expr operator+(const Expr& a, const Expr& b) { return binary(Op::Add, a, b); }
inline Expr operator-(const Expr& a, const Expr& b) { return binary(Op::Sub, a, b); }
inline Expr operator*(const Expr& a, const Expr& b) { return binary(Op::Mul, a, b); }
inline Expr operator/(const Expr& a, const Expr& b) { return binary(Op::Div, a, b); }
inline Expr operator-(const Expr& a) { return unary(Op::Neg, a); }
inline Expr floorDiv(const Expr& a, const Expr& b) { return binary(Op::FloorDiv, a, b); }
inline Expr floorMod(const Expr& a, const Expr& b) { return binary(Op::FloorMod, a, b); }
inline Expr min(const Expr& a, const Expr& b) { return binary(Op::Min, a, b); }
inline Expr max(const Expr& a, const Expr& b) { return binary(Op::Max, a, b); }
inline Expr equal(const Expr& a, const Expr& b) { return binary(Op::Eq, a, b); }
inline Expr less(const Expr& a, const Expr& b) { return binary(Op::Lt, a, b); }
inline Expr lessEqual(const Expr& a, const Expr& b) { return binary(Op::Le, a, b); }
inline Expr both(const Expr& a, const Expr& b) { return binary(Op::And, a, b); }
inline Expr either(const Expr& a, const Expr& b) { return binary(Op::Or, a, b); }
inline Expr isFinite(const Expr& x) { return less(unary(Op::Abs, x), constant(x->type, highestOf(x->type))); }
inline Expr boolean(bool value) { return constant(DType::Bool, Scalar{.integer = value ? 1 : 0}); }

// A dimension is an index expression. It is a constant, or depends on symbols (symbol.h).
using Shape = std::vector<Expr>;
Shape shapeOf(const std::vector<int64_t>& extents);
int64_t fixedExtent(const Expr& dimension);  // InternalError if it is not a constant.
std::vector<int64_t> fixedExtents(const Shape& shape);
Expr flatIndex(const std::vector<Expr>& indices, const Shape& shape);  // Row-major.

}  // namespace hone

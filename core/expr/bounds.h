#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "expr/expr.h"

namespace hone {

struct Linear;

// The integers from `low` to `high`, both included. An end at kUnbounded is no end at all.
struct Interval {
  static constexpr int64_t kUnbounded = int64_t{1} << 60;

  int64_t low = -kUnbounded;
  int64_t high = kUnbounded;

  int64_t extent() const { return high - low + 1; }
  bool isPoint() const { return low == high; }
  bool isEmpty() const { return low > high; }
  bool operator==(const Interval& other) const = default;
};

Interval operator+(Interval a, Interval b);
Interval operator*(Interval a, Interval b);
Interval hull(Interval a, Interval b);

// What is known of the variables in force, outermost first.
class VariableBounds {
 public:
  // Forgets, when it goes, whatever was bound or assumed during its life.
  class Scope {
   public:
    explicit Scope(VariableBounds& bounds)
        : bounds_(bounds), size_(bounds.entries_.size()), facts_(bounds.facts_.size()) {}
    ~Scope() {
      bounds_.entries_.resize(size_);
      bounds_.facts_.resize(facts_);
    }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    VariableBounds& bounds_;
    size_t size_;
    size_t facts_;
  };

  void bind(std::string name, Interval interval);
  void narrow(const std::string& name, Interval interval);
  // From `begin` to before `end`, which may depend on symbols and on the variables that are bound already.
  void bindRange(const std::string& name, const Expr& begin, const Expr& end);
  // Learns from a condition known to be `outcome`, where it compares a variable with a constant. Once there
  // are symbols, any comparison of indices gives a fact.
  void assume(const Expr& condition, bool outcome);
  void assumeAtMost(const Expr& lesser, const Expr& greater);

  // Values that are known not to be negative, for expr/prove.h.
  const std::vector<std::shared_ptr<const Linear>>& facts() const { return facts_; }
  Interval of(const std::string& name) const;  // An unknown name is unbounded; a symbol, only upwards.
  int depthOf(const std::string& name) const;  // Grows inwards; 0 for an unknown name.

 private:
  struct Entry {
    std::string name;
    Interval interval;
    int depth = 0;
  };
  const Entry* find(const std::string& name) const;

  std::vector<Entry> entries_;
  std::vector<std::shared_ptr<const Linear>> facts_;
};

// Holds every value that the i64 expression can take.
Interval boundsOf(const Expr& expr, const VariableBounds& bounds);

}  // namespace hone

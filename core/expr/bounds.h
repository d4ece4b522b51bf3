#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "expr/expr.h"

namespace hone {

// The integers from `low` to `high`, both included. Arithmetic saturates at kUnbounded.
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
    explicit Scope(VariableBounds& bounds) : bounds_(bounds), size_(bounds.entries_.size()) {}
    ~Scope() { bounds_.entries_.resize(size_); }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    VariableBounds& bounds_;
    size_t size_;
  };

  void bind(std::string name, Interval interval);
  void narrow(const std::string& name, Interval interval);
  // Learns from a condition known to be `outcome`, where it compares a variable with a constant.
  void assume(const Expr& condition, bool outcome);

  Interval of(const std::string& name) const;  // Unbounded for an unknown name.
  int depthOf(const std::string& name) const;  // Grows inwards; 0 for an unknown name.

 private:
  struct Entry {
    std::string name;
    Interval interval;
    int depth = 0;
  };
  const Entry* find(const std::string& name) const;

  std::vector<Entry> entries_;
};

// Holds every value that the i64 expression can take.
Interval boundsOf(const Expr& expr, const VariableBounds& bounds);

}  // namespace hone

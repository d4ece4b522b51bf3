#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "expr/op.h"
#include "schedule/step.h"

namespace hone {

using Words = std::vector<std::string>;

inline Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// Hands out a step's operands in order. It throws UserError, with the step's usage, if there are too few.
class OperandReader {
 public:
  OperandReader(const StepKind& kind, std::span<const std::string> operands) : kind_(kind), left_(operands) {}

  size_t left() const { return left_.size(); }
  Op dot();  // One of the dot products.
  std::string word();
  int64_t number();
  Words rest();         // At least one.
  void finish() const;  // Throws UserError if any are left.

 private:
  [[noreturn]] void refuseCount() const;

  const StepKind& kind_;
  std::span<const std::string> left_;
};

// Throws UserError unless the word is a whole number.
int64_t numberIn(std::string_view word);

// Throws UserError unless the size is from 1 up to a sane limit.
int64_t checkedSize(int64_t size);

}  // namespace hone

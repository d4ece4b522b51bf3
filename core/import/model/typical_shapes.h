#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "expr/symbol.h"
#include "support/error.h"

namespace hone::onnx_import {

// A condition on the inputs' open dimensions.
struct Requirement {
  Expr holds;
  std::string message;
  bool alwaysHolds = true;  // False if it is checked only in a branch or a loop, or on values.
};

// For an open dimension that --typical-shapes says nothing of.
int64_t guessTypicalExtent(std::string_view name, size_t axis, size_t rank);

struct Guess {
  int64_t value = 1;
  bool isGiven = false;     // It moves only upwards, and only because a given 0 was raised to 1.
  bool isOfFloats = false;  // It may be the length of a signal, which models shorten by hundreds of times.

  bool operator==(const Guess& other) const = default;
};
using Guesses = std::map<std::string, Guess>;  // By symbol.

// The sizes that were given, with any guesses at the rest, break a requirement.
class UnfitSizes : public UserError {
 public:
  UnfitSizes(bool areGuessed, std::string why);

  std::string reason;
};

// Values near the guesses at which the requirements hold and, if that can be had, `sizes` are ordinary: none
// is 0, and a signal does not shrink to a few frames. Other symbols keep their typical values. Throws
// UnfitSizes if none are found.
SymbolValues chooseTypicalValues(const Guesses& guesses, const std::vector<Requirement>& requirements,
                                 const std::vector<Expr>& sizes);

}  // namespace hone::onnx_import

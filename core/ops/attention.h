#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "graph/attributes.h"

namespace hone {

inline constexpr std::string_view kAttentionOp = "FusedAttention";

// How the operator reads a tensor in place of a sliced, transposed or repeated copy of it.
struct OperandView {
  static constexpr int64_t kNone = -1;

  // For each of the tensor's dimensions.
  Integers starts;
  Integers sizes;  // kNone for all of it.
  // For each of the view's.
  Integers dimensions;  // The tensor's dimension that it runs along, if any.
  Integers repeats;     // How many of its neighbouring indices read the same element.
};

// What is done to the scores before the softmax. Each is named as its operator, and takes the node's next
// operand, except for these, and for the name of a type, which rounds to it.
inline constexpr std::string_view kTanhStep = "Tanh";  // No operand.
inline constexpr std::string_view kKeepStep = "Keep";  // Where(condition, scores, other)
inline constexpr std::string_view kDropStep = "Drop";  // Where(condition, other, scores)

// Which rows of the softmax are replaced by zeros.
enum class ZeroRows : uint8_t { None, Masked, NotANumber };

// softmax(steps(scale * queries @ keys)) @ values, where the products are MatMul's, of views of one rank.
struct AttentionForm {
  static constexpr size_t kViews = 3;

  std::array<OperandView, kViews> views;  // Of the first operands: queries, keys and values.
  double scale = 1;
  std::vector<std::string> steps;
  ZeroRows zeroRows = ZeroRows::None;
  std::optional<DType> weightsType;  // What the softmax is rounded to.
  Integers order;                    // Of the result's dimensions, as Transpose has it.

  static AttentionForm of(const Attributes& attributes);
  Attributes attributes() const;
};

}  // namespace hone

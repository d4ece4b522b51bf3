#pragma once

#include "passes/rewriter.h"

namespace hone {

// These emit as little as they can: they merge with a like node before them, vanish if they change nothing,
// and rearrange a constant on the spot.
NodeId reshaped(Rewriter& graph, NodeId id, const Shape& shape);
NodeId transposed(Rewriter& graph, NodeId id, Integers order);

// These two also work on a constant at once. The padding is zeros.
NodeId sliced(Rewriter& graph, NodeId id, const Integers& starts, const Integers& steps, const Shape& sizes);
NodeId padded(Rewriter& graph, NodeId id, const Integers& before, const Integers& after);

// Whether a Transpose leaves the bytes as they are, because it moves only dimensions of size 1.
bool keepsByteOrder(const Shape& input, const Integers& order);

// Element d of the result is element order[d] of `items`.
template <typename Item>
std::vector<Item> permuted(const std::vector<Item>& items, const Integers& order) {
  std::vector<Item> result;
  for (int64_t d : order) {
    result.push_back(items[d]);
  }
  return result;
}

}  // namespace hone

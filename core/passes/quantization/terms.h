#pragma once

#include <unordered_set>

#include "ops/operator.h"
#include "passes/rewriter.h"

// What the passes for quantised graphs share.
namespace hone {

inline constexpr std::string_view kQuantizeOp = "QuantizeLinear";
inline constexpr std::string_view kDequantizeOp = "DequantizeLinear";

inline bool isEightBit(DType type) { return type == DType::UInt8 || type == DType::Int8; }

// Of a layer's weights: the dimension that its output channels lie along.
size_t filterDimension(const Node& layer);

// Tells which index along one dimension each element of a tensor has.
class ChannelIndex {
 public:
  ChannelIndex(const TensorType& type, size_t dimension);

  int64_t count() const { return count_; }
  // Calls visit(element, channel) for every element, in order.
  template <typename Visit>
  void forEach(const Visit& visit) const {
    for (int64_t element = 0; element < elements_;) {
      for (int64_t channel = 0; channel < count_; ++channel) {
        for (const int64_t end = element + run_; element < end; ++element) {
          visit(element, channel);
        }
      }
    }
  }

 private:
  int64_t elements_;
  int64_t count_;
  int64_t run_;
};

// The nodes that widen the constant, narrow weights of quantised layers. Folding them would hide that.
std::unordered_set<NodeId> quantizedWeights(const Graph& graph);

// The integer products, and the element-wise nodes that follow from them.
std::unordered_set<NodeId> integerTails(const Graph& graph);

// A constant of the type, of rank 0 or with `trailing` dimensions of 1 after its one long one.
NodeId emitScalar(Rewriter& graph, DType type, double value);
NodeId emitPerChannel(Rewriter& graph, DType type, const std::vector<double>& values, int trailing);

// As Rewriter::emit, but gives a constant if every input is one.
NodeId emitFolded(Rewriter& graph, std::string_view op, std::vector<NodeId> inputs,
                  Attributes attributes = {});

// The 8-bit node as u8, which for an i8 is 128 more.
NodeId emitUnsigned(Rewriter& graph, NodeId id);

}  // namespace hone

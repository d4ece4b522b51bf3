#include "import/convert/emit_heads.h"

#include "import/convert/emit_arithmetic.h"

namespace hone::onnx_import {

NodeId emitSplitHeads(NodeImport& in, NodeId value, int64_t heads, std::string_view attribute) {
  const Shape shape = in.typeOf(value).shape;
  const int64_t width = constantExtent(shape[2], "the width of Q, K and V");
  require(heads > 0 && width % heads == 0, "{} is {}, which does not divide the width {}", attribute, heads,
          width);
  return emitTranspose(in, in.emitReshape(value, {shape[0], shape[1], heads, width / heads}), {0, 2, 1, 3});
}

NodeId emitJoinedHeads(NodeImport& in, NodeId value) {
  const Shape shape = in.typeOf(value).shape;
  return in.emitReshape(emitTranspose(in, value, {0, 2, 1, 3}),
                        {shape[kBatch], shape[kTokens], shape[kHeads] * shape[kDepth]});
}

}  // namespace hone::onnx_import

#pragma once

#include "import/convert/node_import.h"

// Between [batch, tokens, width] and the form in which an attention's heads are apart.
namespace hone::onnx_import {

enum HeadDimension : uint8_t { kBatch, kHeads, kTokens, kDepth, kRank };

// `attribute` is the one that gave the number of heads.
NodeId emitSplitHeads(NodeImport& in, NodeId value, int64_t heads, std::string_view attribute);
NodeId emitJoinedHeads(NodeImport& in, NodeId value);

}  // namespace hone::onnx_import

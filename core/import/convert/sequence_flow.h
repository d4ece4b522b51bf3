#pragma once

#include "import/convert/control_flow.h"

// As emitIf and emitLoop, where a result or a carried value may be a sequence or an optional.
namespace hone::onnx_import {

Results emitIfOfValues(NodeImport& in, NodeId condition, const Branch& then, const Branch& otherwise);
Results emitLoopOfValues(NodeImport& in, NodeId limit, NodeId condition, const Results& initial,
                         const LoopBody& body);

}  // namespace hone::onnx_import

#pragma once

#include <string>
#include <string_view>

// Where exporters leave the modules that a node lies in. Both give a path such as "layer1/0/conv1", which is
// empty for a node outside every module.
namespace hone::onnx_import {

// From a name such as "/layer1/layer1.0/conv1/Conv", as TorchScript and TensorFlow write them.
std::string scopeFromName(std::string_view name);

// From "['', 'layer1', 'layer1.0', 'layer1.0.conv1', 'conv2d_1']", which torch.export puts in a node's
// metadata.
std::string scopeFromModuleList(std::string_view list);

}  // namespace hone::onnx_import
